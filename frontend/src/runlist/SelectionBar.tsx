import { CloseOutlined, DiffOutlined, ExperimentOutlined, StopOutlined } from "@ant-design/icons";
import { App, Button, Form, Tooltip } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, ApiError, unwrap } from "@/api/client";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { MOST_COMPARED } from "@/results/queries";
import { Confirm } from "@/ui/Confirm";
import { Dialog } from "@/ui/Dialog";
import { useErrorMessage, useReportError } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { ExperimentInput } from "./ExperimentInput";
import { useChange, type Run } from "./queries";
import styles from "./runlist.module.css";
import { useText } from "./text";

interface SelectionProps {
  runs: Run[];
  onClear: () => void;
}

/** How many were stopped. One that has ended meanwhile is no failure. */
async function stopAll(runs: Run[]): Promise<number> {
  let stopped = 0;
  for (const { id } of runs) {
    try {
      await unwrap(api.POST("/api/v1/runs/{run}/stop", { params: { path: { run: id } } }));
      stopped += 1;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
    }
  }
  return stopped;
}

export function SelectionBar({ runs, onClear }: SelectionProps) {
  const t = useText();
  const common = useCommonText();
  const { message } = App.useApp();
  const reportError = useReportError();
  const navigate = useNavigate();
  const project = useProject().name;
  const forbidden = !useCan("developer") && common("needsDeveloper");
  const [moving, setMoving] = useState(false);
  const stop = useChange(stopAll);
  const live = runs.filter((run) => !run.finished_at);
  const comparable = runs.length >= 2 && runs.length <= MOST_COMPARED;
  const ids = runs.map(({ id }) => id);

  function stopped(count: number) {
    void message.success(count ? t("selection.stopped", { count }) : t("selection.stopHow"));
    onClear();
  }

  return (
    <div role="toolbar" aria-label={t("selection.count", { count: runs.length })} className={styles.selection}>
      <strong>{t("selection.count", { count: runs.length })}</strong>
      <Tooltip title={!comparable && t("selection.compareHow", { most: MOST_COMPARED })}>
        <Button
          type="primary"
          icon={<DiffOutlined aria-hidden />}
          disabled={!comparable}
          onClick={() => void navigate(paths.compare(project, ids))}
        >
          {t("selection.compare")}
        </Button>
      </Tooltip>
      <Tooltip title={forbidden}>
        <Button icon={<ExperimentOutlined aria-hidden />} disabled={!!forbidden} onClick={() => setMoving(true)}>
          {t("selection.move")}
        </Button>
      </Tooltip>
      <Confirm
        title={t("selection.stopTitle", { count: live.length })}
        description={t("selection.stopEffect")}
        okText={t("selection.stop")}
        disabled={!!forbidden || !live.length}
        onConfirm={() => stop.mutate(live, { onSuccess: stopped, onError: reportError })}
      >
        <Tooltip title={forbidden || (!live.length && t("selection.stopHow"))}>
          <Button
            danger
            icon={<StopOutlined aria-hidden />}
            disabled={!!forbidden || !live.length}
            loading={stop.isPending}
          >
            {t("selection.stop")}
          </Button>
        </Tooltip>
      </Confirm>
      <Button type="text" icon={<CloseOutlined />} aria-label={t("selection.clear")} onClick={onClear} />
      {moving && <MoveDialog runs={runs} onClear={onClear} onClose={() => setMoving(false)} />}
    </div>
  );
}

function MoveDialog({ runs, onClear, onClose }: SelectionProps & { onClose: () => void }) {
  const t = useText();
  const describe = useErrorMessage();
  const { message } = App.useApp();
  const [name, setName] = useState("");
  const move = useChange(async (experiment: string | null) => {
    for (const { id } of runs) {
      await unwrap(api.PUT("/api/v1/runs/{run}/experiment", { params: { path: { run: id } }, body: { experiment } }));
    }
  });

  function moved() {
    void message.success(t("selection.moved", { count: runs.length }));
    onClear();
  }

  return (
    <Dialog
      title={t("selection.moveTitle", { count: runs.length })}
      okText={t(name.trim() ? "selection.move" : "selection.takeOut")}
      confirmLoading={move.isPending}
      okButtonProps={{ htmlType: "submit", form: "move-runs" }}
      onCancel={onClose}
    >
      <Form id="move-runs" layout="vertical" onFinish={() => move.mutate(name.trim() || null, { onSuccess: moved })}>
        <FormField
          label={t("column.experiment")}
          error={move.error && describe(move.error)}
          help={t("selection.moveHelp")}
        >
          <ExperimentInput autoFocus value={name} onChange={setName} />
        </FormField>
      </Form>
    </Dialog>
  );
}
