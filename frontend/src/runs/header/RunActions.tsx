import {
  CaretRightOutlined,
  CheckOutlined,
  CopyOutlined,
  DiffOutlined,
  DownOutlined,
  EditOutlined,
  RedoOutlined,
  StopOutlined,
} from "@ant-design/icons";
import { App, Button, Dropdown, Space } from "antd";
import { lazy, Suspense, useMemo, useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { PinButton } from "@/cleanup/RunRetention";
import { useReportError } from "@/ui/errors";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { useRunPage } from "../context";
import { awaitsApproval, hasFailed } from "../model/states";
import type { RunView } from "../model/types";
import { usePipelineOf, useSteering, type Wish } from "../queries";
import { useText } from "../text";
import { DeleteButton } from "./DeleteButton";

const ApproveDialog = lazy(() => import("./ApproveDialog"));
const CloneDialog = lazy(() => import("./CloneDialog"));
const CompareDialog = lazy(() => import("./CompareDialog"));

export function RunActions({ view }: { view: RunView }) {
  const t = useText();
  const common = useCommonText();
  const { run, nodes, tree } = useRunPage();
  const { modal } = App.useApp();
  const navigate = useNavigate();
  const report = useReportError();
  const steering = useSteering(run.id);
  const pipeline = usePipelineOf(run).data;
  const [dialog, setDialog] = useState<"approve" | "clone" | "compare">();
  const close = () => setDialog(undefined);
  const waiting = useMemo(() => [...nodes.values()].filter(awaitsApproval), [nodes]);
  const guard = useNeedsRole();
  const active = run.finished_at === null;
  const approvable = active && !run.shutdown && waiting.length > 0;
  if (dialog === "approve" && !approvable) close();

  const steer = (verb: Wish["verb"]) => steering.mutate({ verb }, { onError: report });
  const busy = (verb: Wish["verb"]) => steering.isPending && steering.variables.verb === verb;
  const confirm = (verb: "stop" | "terminate") =>
    modal.confirm({
      title: t(`${verb}.question`),
      content: t(`${verb}.effect`),
      okText: t(`${verb}.confirm`),
      okButtonProps: { danger: true },
      cancelText: common("cancel"),
      onOk: () => steer(verb),
    });
  const otherWays = [
    run.suspended
      ? { key: "resume", label: t("actions.resume"), onClick: () => steer("resume") }
      : { key: "suspend", label: t("actions.suspend"), onClick: () => steer("suspend"), disabled: !!run.shutdown },
    { key: "terminate", label: t("actions.terminate"), onClick: () => confirm("terminate"), danger: true },
  ];

  return (
    <>
      {pipeline && tree.top.some((step) => step.editorTask) && (
        <Button icon={<EditOutlined aria-hidden />} onClick={() => navigate(paths.editor(run.project, pipeline.id))}>
          {t("actions.edit")}
        </Button>
      )}
      <PinButton run={run} />
      <Button icon={<DiffOutlined aria-hidden />} onClick={() => setDialog("compare")}>
        {t("actions.compare")}
      </Button>
      <Button icon={<CopyOutlined aria-hidden />} onClick={() => setDialog("clone")} {...guard}>
        {t("actions.clone")}
      </Button>
      {active && (
        <Space.Compact>
          <Button
            icon={<StopOutlined aria-hidden />}
            disabled={!!run.shutdown}
            onClick={() => confirm("stop")}
            {...guard}
          >
            {t(run.shutdown ? "actions.stopping" : "actions.stop")}
          </Button>
          <Dropdown trigger={["click"]} placement="bottomRight" menu={{ items: otherWays }} disabled={guard.disabled}>
            <Button aria-label={t("actions.more")} icon={<DownOutlined aria-hidden />} {...guard} />
          </Dropdown>
        </Space.Compact>
      )}
      {active && run.suspended && (
        <Button
          type="primary"
          icon={<CaretRightOutlined aria-hidden />}
          loading={busy("resume")}
          onClick={() => steer("resume")}
          {...guard}
        >
          {t("actions.resume")}
        </Button>
      )}
      {approvable && (
        <Button type="primary" icon={<CheckOutlined aria-hidden />} onClick={() => setDialog("approve")} {...guard}>
          {t("actions.approve")}
        </Button>
      )}
      {!active && hasFailed(run) && (
        <Button
          type="primary"
          icon={<RedoOutlined aria-hidden />}
          loading={busy("retry")}
          onClick={() => steer("retry")}
          title={t("actions.retryEffect")}
          {...guard}
        >
          {t("actions.retry")}
        </Button>
      )}
      <DeleteButton run={run} />
      <Suspense>
        {dialog === "approve" && <ApproveDialog waiting={waiting} onClose={close} />}
        {dialog === "clone" && <CloneDialog run={view} onClose={close} />}
        {dialog === "compare" && <CompareDialog run={run} onClose={close} />}
      </Suspense>
    </>
  );
}
