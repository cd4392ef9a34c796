import { CaretRightOutlined, ExportOutlined, MoreOutlined, PoweroffOutlined } from "@ant-design/icons";
import { App, Button, type ButtonProps, Dropdown, type MenuProps } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useReportError } from "@/ui/errors";
import { useCommonText } from "@/ui/text";
import { formatInstant } from "@/ui/time";
import { EditDialog } from "./EditDialog";
import { EndDialog, type Ending } from "./EndDialog";
import { hasProgram } from "./kinds";
import { useOpenProgram } from "./opening";
import { isAtRest, useRenewal, useVerb, type Workload } from "./queries";
import { useText } from "./text";
import styles from "./workloads.module.css";

const HOUR = 3600;
const KEPT_FOR = { hours: 8 * HOUR, day: 24 * HOUR, week: 7 * 24 * HOUR };

interface ActionsProps {
  workload: Workload;
  /** On the workload's own page, and not in a list. */
  onItsPage?: boolean;
  onDeleted?: () => void;
}

export function Actions({ workload, onItsPage, onDeleted }: ActionsProps) {
  const t = useText();
  const common = useCommonText();
  const onError = useReportError();
  const renew = useRenew(workload);
  const stopping = useVerb(workload.id);
  const [dialog, setDialog] = useState<Ending | "edit">();
  const close = () => setDialog(undefined);
  const { name, phase, is_mine: isMine } = workload;
  const isUp = !isAtRest(workload) && phase !== "Stopping";
  const losesNothing = isMine && (workload.kind === "tensorboard" || phase !== "Running");

  const renewals = [
    { key: "renew", label: t("actions.renew"), onClick: () => renew(null) },
    ...(["hours", "day", "week"] as const).map((key) => ({
      key,
      label: t(`actions.keep.${key}`),
      onClick: () => renew(KEPT_FOR[key]),
    })),
    { type: "divider" as const },
  ];
  const items: MenuProps["items"] = [
    ...(isMine && workload.stops_at ? renewals : []),
    ...(isMine && isUp ? [{ key: "restart", label: t("actions.restart"), onClick: () => setDialog("restart") }] : []),
    ...(isMine ? [{ key: "edit", label: common("edit"), onClick: () => setDialog("edit") }] : []),
    { key: "delete", label: t("actions.delete"), danger: true, onClick: () => setDialog("delete") },
  ];

  function finish() {
    close();
    if (dialog === "delete") onDeleted?.();
  }

  const size = onItsPage ? undefined : "small";
  return (
    <div className={styles.actions}>
      {isMine && <Entrance workload={workload} onItsPage={onItsPage} size={size} />}
      {isUp && (
        <Button
          size={size}
          icon={<PoweroffOutlined aria-hidden />}
          loading={stopping.isPending}
          onClick={() => (losesNothing ? stopping.mutate("stop", { onError }) : setDialog("stop"))}
        >
          {t("actions.stop")}
        </Button>
      )}
      <Dropdown autoFocus menu={{ items }} trigger={["click"]} placement="bottomRight">
        <Button
          size={size}
          type={onItsPage ? "default" : "text"}
          icon={<MoreOutlined />}
          aria-label={t("actions.more", { name })}
        />
      </Dropdown>
      {dialog === "edit" && <EditDialog workload={workload} onClose={close} />}
      {dialog && dialog !== "edit" && <EndDialog workload={workload} verb={dialog} onClose={close} onDone={finish} />}
    </div>
  );
}

/** Start, or Open. */
function Entrance({ workload, onItsPage, size }: ActionsProps & Pick<ButtonProps, "size">) {
  const t = useText();
  const navigate = useNavigate();
  const open = useOpenProgram();
  const starting = useVerb(workload.id);
  const report = useReportError();
  const { id, project, kind, url, phase } = workload;
  const page = paths.workload(project, id);

  function enter() {
    if (!hasProgram(kind)) void (onItsPage || navigate(page));
    else if (onItsPage) void navigate(paths.workload(project, id, { open: 1 }), { replace: true });
    else open(workload);
  }

  if (isAtRest(workload)) {
    return (
      <Button
        size={size}
        type={onItsPage ? "primary" : "default"}
        icon={<CaretRightOutlined aria-hidden />}
        loading={starting.isPending}
        onClick={() => starting.mutateAsync("start").then(enter, report)}
      >
        {t("actions.start")}
      </Button>
    );
  }
  if (phase === "Stopping" || (onItsPage && !url)) return null;
  const goes = url ? { href: url, target: "_blank" } : { onClick: enter };
  return (
    <Button size={size} type="primary" icon={<ExportOutlined aria-hidden />} {...goes}>
      {t("actions.open")}
    </Button>
  );
}

function useRenew({ id }: Workload): (seconds: number | null) => void {
  const t = useText();
  const { message } = App.useApp();
  const report = useReportError();
  const renewal = useRenewal(id);
  const tell = ({ stops_at: at }: Workload) =>
    void (at && message.success(t("idle.kept", { time: formatInstant(at) })));
  return (seconds) => void renewal.mutateAsync(seconds).then(tell, report);
}

export function KeepButton({ workload }: { workload: Workload }) {
  const t = useText();
  const renew = useRenew(workload);
  return (
    <Button size="small" onClick={() => renew(null)}>
      {t("idle.keep")}
    </Button>
  );
}
