import { useCallback, useMemo, useRef } from "react";
import { useShallow } from "zustand/react/shallow";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import type { JobTemplate } from "@/templates/queries";
import { Page } from "@/ui/Page";
import { EditorCanvas } from "./canvas/EditorCanvas";
import { CatalogContext, useCatalogOf } from "./catalog";
import styles from "./Editor.module.css";
import type { Version } from "./model/types";
import { Palette } from "./Palette";
import { SidePanel } from "./panel/SidePanel";
import { ProblemBar } from "./ProblemBar";
import { Actions, type RunPart } from "./saving/Actions";
import { DraftNotices, useRecoveredDraft } from "./saving/DraftNotices";
import { SaveState } from "./saving/SaveState";
import { graphOf, useEditor } from "./store";
import { useText } from "./text";

interface EditorProps {
  templates: JobTemplate[];
  /** As it was on opening. */
  newest: Version | undefined;
  onCreated: (id: number) => void;
}

export function Editor({ templates, newest, onCreated }: EditorProps) {
  const t = useText();
  const project = useProject().name;
  const draft = useRecoveredDraft();
  const pipeline = useEditor((state) => state.pipeline);
  const readOnly = useEditor((state) => state.readOnly);
  const pinned = useEditor(useShallow((state) => graphOf(state).tasks.map((task) => task.template)));
  const catalog = useCatalogOf(templates, pinned);
  const run = useRef<(part: RunPart) => void>(null);
  const onRun = useCallback((part: RunPart) => run.current?.(part), []);
  const trail = useMemo(() => {
    const list = { label: t("pipelines"), to: paths.pipelines(project) };
    return pipeline ? [list, { label: pipeline.name, to: paths.pipeline(project, pipeline.id) }] : [list];
  }, [t, project, pipeline]);

  return (
    <CatalogContext value={catalog}>
      <Page
        fill
        title={t(pipeline ? "editor" : "newPipeline")}
        trail={trail}
        badge={<SaveState />}
        actions={<Actions run={run} onCreated={onCreated} />}
      >
        <DraftNotices draft={draft} newest={newest} />
        <div className={styles.columns}>
          {!readOnly && <Palette />}
          <div className={styles.middle}>
            <EditorCanvas onRun={onRun} />
            <ProblemBar />
          </div>
          <SidePanel onRun={onRun} />
        </div>
      </Page>
    </CatalogContext>
  );
}
