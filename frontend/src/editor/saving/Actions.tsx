import { CaretRightFilled, DownloadOutlined, FormOutlined, HistoryOutlined } from "@ant-design/icons";
import { App, Button, Space, Tooltip } from "antd";
import { lazy, type Ref, Suspense, useImperativeHandle, useState } from "react";
import { useProject } from "@/app/session";
import { useReportError } from "@/ui/errors";
import { useCommonText } from "@/ui/text";
import { tasksById } from "../model/tasks";
import { exportUrl, readVersion } from "../queries";
import { useShortcuts } from "../shortcuts";
import { graphOf, useEditor, useEditorStore } from "../store";
import { ConflictDialog } from "./ConflictDialog";
import { SaveDialog } from "./SaveDialog";
import { type Saved, type SaveRequest, useSaving } from "./saving";
import { useSavingText } from "./text";

// They bring the code editor and its comparison view, which opening a graph need not wait for.
const RunDialog = lazy(async () => ({ default: (await import("@/pipelines/RunDialog")).RunDialog }));
const VersionsDrawer = lazy(async () => ({ default: (await import("@/pipelines/VersionsDrawer")).VersionsDrawer }));

export interface RunPart {
  task: string;
  mode: "only" | "from";
}

export function Actions({ run, onCreated }: { run: Ref<(part: RunPart) => void>; onCreated: (id: number) => void }) {
  const t = useSavingText();
  const common = useCommonText();
  const project = useProject().name;
  const store = useEditorStore();
  const report = useReportError();
  const { message } = App.useApp();
  const { save, conflict, adopt, keepEditing } = useSaving(onCreated);
  const pipeline = useEditor((state) => state.pipeline);
  const dirty = useEditor((state) => state.dirty);
  const readOnly = useEditor((state) => state.readOnly);
  const empty = useEditor((state) => graphOf(state).tasks.length === 0);
  const [asking, setAsking] = useState<SaveRequest>();
  const [running, setRunning] = useState<Saved & { part?: RunPart & { name: string } }>();
  const [historyOpen, setHistoryOpen] = useState<boolean>();
  const savable = !readOnly && (dirty || !pipeline);

  function ask(request: SaveRequest) {
    save.reset();
    setAsking(request);
  }

  function saveNow(request: SaveRequest = {}) {
    if (save.isPending) return;
    if (pipeline) save.mutate(request, { onError: report });
    else ask(request);
  }

  /** Only a version can be run or exported, so unsaved work is saved first. */
  function withVersion(act: (saved: Saved) => void) {
    function next(saved: Saved) {
      if (saved.runnable) return act(saved);
      store.setState({ listingProblems: true });
      void message.warning({ key: "save", content: t("hasErrors") });
    }
    if (dirty || !pipeline) return saveNow({ next });
    const { version, problems } = store.getState();
    next({ pipeline: pipeline.id, version, runnable: !problems.some(({ severity }) => severity === "error") });
  }

  function startRun(part?: RunPart) {
    const name = tasksById(graphOf(store.getState())).get(part?.task ?? "")?.name ?? "";
    withVersion((saved) => setRunning({ ...saved, part: part && { ...part, name } }));
  }

  function download(saved: Saved) {
    const href = exportUrl(project, saved.pipeline, saved.version);
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  }

  useImperativeHandle(run, () => startRun);
  useShortcuts(() => savable && saveNow());

  return (
    <>
      <Button
        type="text"
        icon={<HistoryOutlined aria-hidden />}
        disabled={!pipeline}
        onClick={() => setHistoryOpen(true)}
      >
        {t("history")}
      </Button>
      <Tooltip title={t("exportHelp")}>
        <Button
          type="text"
          icon={<DownloadOutlined aria-hidden />}
          disabled={empty}
          onClick={() => withVersion(download)}
        >
          {t("export")}
        </Button>
      </Tooltip>
      <Space.Compact>
        <Button disabled={!savable || save.isPending} onClick={() => saveNow()}>
          {common("save")}
        </Button>
        <Tooltip title={savable && t("withNote")}>
          <Button
            icon={<FormOutlined />}
            aria-label={t("withNote")}
            disabled={!savable || save.isPending}
            onClick={() => ask({})}
          />
        </Tooltip>
      </Space.Compact>
      <Tooltip title={readOnly && common("needsDeveloper")}>
        <Button
          type="primary"
          icon={<CaretRightFilled aria-hidden />}
          disabled={readOnly || empty}
          onClick={() => startRun()}
        >
          {t("run")}
        </Button>
      </Tooltip>

      {asking && (
        <SaveDialog
          naming={!pipeline}
          busy={save.isPending}
          error={save.error}
          onSave={(words) => save.mutate({ ...asking, ...words }, { onSuccess: () => setAsking(undefined) })}
          onClose={() => setAsking(undefined)}
        />
      )}
      {conflict && (
        <ConflictDialog
          title={t("conflict.title")}
          explanation={t("conflict.why")}
          theirs={conflict.theirs}
          mine={graphOf(store.getState())}
          onClose={keepEditing}
        >
          <Button type="text" onClick={keepEditing}>
            {t("conflict.later")}
          </Button>
          <Button onClick={() => adopt(conflict.theirs)}>{t("conflict.takeTheirs")}</Button>
          <Button
            type="primary"
            loading={save.isPending}
            onClick={() => saveNow({ ...conflict.request, over: conflict.theirs.number })}
          >
            {t("conflict.saveMine")}
          </Button>
        </ConflictDialog>
      )}
      <Suspense>
        {running && (
          <RunDialog
            open
            pipelineId={running.pipeline}
            version={running.version}
            partial={running.part}
            onClose={() => setRunning(undefined)}
          />
        )}
        {pipeline && historyOpen !== undefined && (
          <VersionsDrawer
            pipelineId={pipeline.id}
            open={historyOpen}
            onClose={() => setHistoryOpen(false)}
            onRestored={(version) => {
              setHistoryOpen(false);
              readVersion(project, pipeline.id, version).then(adopt, report);
            }}
          />
        )}
      </Suspense>
    </>
  );
}
