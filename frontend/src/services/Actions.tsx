import { CaretRightOutlined, MoreOutlined, RocketOutlined, RollbackOutlined } from "@ant-design/icons";
import { App, Button, Dropdown, type MenuProps, Tooltip } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { useReportError } from "@/ui/errors";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { RevisionDialog } from "./form/RevisionDialog";
import { type Service, useDeleteService, useRollback, useVerb } from "./queries";
import { useText } from "./text";

export function Actions({ service }: { service: Service }) {
  const [t, common] = [useText(), useCommonText()];
  const [navigate, needsRole, onError] = [useNavigate(), useNeedsRole(), useReportError()];
  const [starting, stopping, restarting] = [
    useVerb(service, "start"),
    useVerb(service, "stop"),
    useVerb(service, "restart"),
  ];
  const removal = useDeleteService(service);
  const [dialog, setDialog] = useState<"deploy" | "stop" | "delete">();
  const close = () => setDialog(undefined);
  const { name, project, is_stopped: isStopped } = service;

  const whileUp = [
    { key: "restart", label: t("actions.restart"), onClick: () => restarting.mutate(undefined, { onError }) },
    { key: "stop", label: t("actions.stop"), onClick: () => setDialog("stop") },
  ];
  const items: MenuProps["items"] = [
    ...(isStopped ? [] : whileUp),
    { key: "delete", label: common("delete"), danger: true, onClick: () => setDialog("delete") },
  ];
  return (
    <>
      {isStopped && (
        <Button
          type="primary"
          icon={<CaretRightOutlined aria-hidden />}
          loading={starting.isPending}
          onClick={() => starting.mutate(undefined, { onError })}
          {...needsRole}
        >
          {t("actions.start")}
        </Button>
      )}
      <RollbackButton service={service} />
      <Button
        type={isStopped ? "default" : "primary"}
        icon={<RocketOutlined aria-hidden />}
        onClick={() => setDialog("deploy")}
        {...needsRole}
      >
        {t("actions.deploy")}
      </Button>
      <Dropdown autoFocus menu={{ items }} trigger={["click"]} placement="bottomRight" disabled={needsRole.disabled}>
        <Button icon={<MoreOutlined aria-hidden />} aria-label={common("more")} {...needsRole} />
      </Dropdown>
      {dialog === "deploy" && <RevisionDialog service={service} onClose={close} onDeployed={close} />}
      {dialog === "stop" && (
        <DeleteDialog
          title={t("actions.stopTitle", { name })}
          help={t("actions.stopHelp")}
          okText={t("actions.stop")}
          removal={stopping}
          onClose={close}
          onDeleted={close}
        />
      )}
      {dialog === "delete" && (
        <DeleteDialog
          title={t("actions.deleteTitle", { name })}
          help={t("actions.deleteHelp")}
          removal={removal}
          onClose={close}
          onDeleted={() => void navigate(paths.services(project))}
        />
      )}
    </>
  );
}

/** It does not ask first: whoever needs it is in a hurry, and it can itself be undone. */
function RollbackButton({ service }: { service: Service }) {
  const t = useText();
  const { message } = App.useApp();
  const [needsRole, onError, rolling] = [useNeedsRole(), useReportError(), useRollback(service)];
  const { rollback } = service;
  const onSuccess = () => void message.success(t("actions.rollingBack"));
  return (
    <Tooltip title={rollback?.message ?? t("actions.noRollback")} placement="bottom" trigger={["hover", "focus"]}>
      <Button
        icon={<RollbackOutlined aria-hidden />}
        disabled={!rollback}
        loading={rolling.isPending}
        // The second click of a double click would go one step further back.
        onClick={({ detail }) => detail < 2 && rolling.mutate({}, { onSuccess, onError })}
        {...needsRole}
      >
        {t("actions.rollBack")}
      </Button>
    </Tooltip>
  );
}
