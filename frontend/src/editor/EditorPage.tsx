import { FileTextOutlined } from "@ant-design/icons";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { Button } from "antd";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { paths } from "@/app/paths";
import { NotFound } from "@/app/RouteFailure";
import { useCan, useProject } from "@/app/session";
import { type JobTemplate, useJobTemplates } from "@/templates/queries";
import { Empty, Loaded } from "@/ui/states";
import { Editor } from "./Editor";
import { makeCatalog } from "./catalog";
import { spreadIfPiled } from "./model/geometry";
import { completeGraph } from "./model/reading";
import { readNewest } from "./queries";
import { createEditorStore, EditorContext } from "./store";
import { useText } from "./text";

export function EditorPage() {
  const project = useProject().name;
  const { pipeline = "new" } = useParams();
  const navigate = useNavigate();
  // The first save changes the address from `new` to the id. The editor stays as it is, with its undo history.
  const [visit, setVisit] = useState({ project, pipeline, opened: pipeline, made: "", serial: 0 });
  if (visit.project !== project || visit.pipeline !== pipeline) {
    const same = visit.project === project && visit.made === pipeline;
    const opening = same ? visit : { opened: pipeline, serial: visit.serial + 1 };
    setVisit({ ...opening, project, pipeline, made: "" });
  }
  function onCreated(id: number) {
    setVisit((now) => ({ ...now, made: String(id) }));
    void navigate(paths.editor(project, id), { replace: true });
  }
  if (!/^(new|\d{1,9})$/.test(visit.opened)) return <NotFound />;
  return <Opening key={visit.serial} id={visit.opened === "new" ? null : Number(visit.opened)} onCreated={onCreated} />;
}

type OnCreated = (id: number) => void;

function Opening({ id, onCreated }: { id: number | null; onCreated: OnCreated }) {
  const t = useText();
  const project = useProject().name;
  const navigate = useNavigate();
  const templates = useJobTemplates(project);
  // Read once for each visit: from then on the store holds the graph.
  const newest = useQuery({
    queryKey: ["editor", project, id],
    queryFn: () => (id === null ? null : readNewest(project, id)),
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <Loaded query={newest}>
      {(found) =>
        found && !found.version.graph ? (
          <Empty icon={<FileTextOutlined />} title={t("uploaded.title")} description={t("uploaded.why")}>
            <Button type="primary" onClick={() => void navigate(paths.pipeline(project, found.pipeline.id))}>
              {t("uploaded.open")}
            </Button>
          </Empty>
        ) : (
          <Loaded query={templates}>{(list) => <Opened found={found} templates={list} onCreated={onCreated} />}</Loaded>
        )
      }
    </Loaded>
  );
}

interface OpenedProps {
  found: Awaited<ReturnType<typeof readNewest>> | null;
  templates: JobTemplate[];
  onCreated: OnCreated;
}

function Opened({ found, templates, onCreated }: OpenedProps) {
  const readOnly = !useCan("developer");
  const [store] = useState(() =>
    createEditorStore({
      pipeline: found?.pipeline ?? null,
      base: found?.version.number ?? 0,
      saved: spreadIfPiled(completeGraph(found?.version.graph ?? {}), makeCatalog(templates, [], "en").specOf),
      problems: found?.version.problems ?? [],
      readOnly,
    }),
  );
  return (
    <EditorContext value={store}>
      <ReactFlowProvider>
        <Editor templates={templates} newest={found?.version} onCreated={onCreated} />
      </ReactFlowProvider>
    </EditorContext>
  );
}
