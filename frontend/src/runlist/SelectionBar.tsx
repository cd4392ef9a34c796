import { CloseOutlined, DiffOutlined, ExperimentOutlined, StopOutlined } from "@ant-design/icons";
import { App, Button, Form, Modal, Popconfirm, Tooltip } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, ApiError, unwrap } from "@/api/client";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { MOST_COMPARED } from "@/results/queries";
import { useErrorMessage, useReportError } from "@/ui/errors";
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
      <Popconfirm
        title={t("selection.stopTitle", { count: live.length })}
        description={t("selection.stopEffect")}
        okText={t("selection.stop")}
        okButtonProps={{ danger: true }}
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
      </Popconfirm>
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
    <Modal
      open
      title={t("selection.moveTitle", { count: runs.length })}
      okText={t("selection.move")}
      confirmLoading={move.isPending}
      onOk={() => move.mutate(name.trim() || null, { onSuccess: moved })}
      onCancel={onClose}
    >
      <Form layout="vertical">
        <Form.Item
          label={t("column.experiment")}
          htmlFor="move-to"
          validateStatus={move.error ? "error" : undefined}
          help={move.error && describe(move.error)}
          extra={t("selection.moveHelp")}
        >
          <ExperimentInput id="move-to" value={name} onChange={setName} />
        </Form.Item>
      </Form>
    </Modal>
  );
}
