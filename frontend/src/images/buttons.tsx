import { CodeOutlined, MoreOutlined } from "@ant-design/icons";
import { App, Button, type ButtonProps, Dropdown } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useCan, useMe } from "@/app/session";
import { copyText } from "@/ui/clipboard";
import { Confirm } from "@/ui/Confirm";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { useReportError } from "@/ui/errors";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { BuildDialog } from "./BuildDialog";
import { DescribeDialog } from "./dialogs";
import { type Build, type Image, useCancelBuild, useCreateShell, useRemoveImage } from "./queries";
import { useReadiness } from "./Readiness";
import { shortName } from "./references";
import { useText } from "./text";

/** Starts a shell in the image, in the first place that runs containers. */
export function DebugButton({ image, ...button }: { image: string } & ButtonProps) {
  const t = useText();
  const navigate = useNavigate();
  const creation = useCreateShell();
  const onError = useReportError();
  const [place] = useReadiness().places;

  function debug() {
    const body = { image, cluster: place?.cluster, group: place?.group };
    creation.mutate(body, { onError, onSuccess: ({ project, id }) => void navigate(paths.workload(project, id)) });
  }

  return (
    <Button
      icon={<CodeOutlined aria-hidden />}
      loading={creation.isPending}
      onClick={debug}
      {...button}
      {...(!place && { disabled: true, title: t("lacks.containers") })}
      {...useNeedsRole()}
    >
      {t("debug")}
    </Button>
  );
}

export function ImageMenu({ image, onRemoved, ...button }: { image: Image; onRemoved?: () => void } & ButtonProps) {
  const t = useText();
  const common = useCommonText();
  const { message } = App.useApp();
  const report = useReportError();
  const disabled = !useCan("developer");
  const { lacksContainers, lacksRegistry } = useReadiness();
  const removal = useRemoveImage(image.id);
  const [dialog, setDialog] = useState<"build" | "describe" | "remove">();
  const close = () => setDialog(undefined);
  const name = shortName(image.reference);
  const copy = () => void copyText(image.reference).then(() => void message.success(common("copied")), report);
  const cannotBuild = disabled || lacksContainers || lacksRegistry;
  const items = [
    { key: "copy", label: t("copyReference"), onClick: copy },
    { key: "build", label: t("buildOn"), disabled: cannotBuild, onClick: () => setDialog("build") },
    { key: "describe", label: t("describe"), disabled, onClick: () => setDialog("describe") },
    { key: "remove", label: t("remove.action"), disabled, danger: true, onClick: () => setDialog("remove") },
  ];
  return (
    <>
      <Dropdown autoFocus menu={{ items }} trigger={["click"]} placement="bottomRight">
        <Button icon={<MoreOutlined />} aria-label={t("more", { name })} {...button} />
      </Dropdown>
      {dialog === "build" && <BuildDialog base={image.reference} onClose={close} />}
      {dialog === "describe" && <DescribeDialog image={image} onClose={close} />}
      {dialog === "remove" && (
        <DeleteDialog
          title={t("remove.title", { name })}
          help={t("remove.help")}
          okText={t("remove.ok")}
          removal={removal}
          onClose={close}
          onDeleted={onRemoved ?? close}
        />
      )}
    </>
  );
}

export function CancelButton({ build, size }: { build: Build } & Pick<ButtonProps, "size">) {
  const t = useText();
  const cancelling = useCancelBuild(build.id);
  const report = useReportError();
  const isAuthor = useMe().username === build.created_by;
  if (!useCan(isAuthor ? "developer" : "owner")) return null;
  return (
    <Confirm
      title={t("cancel.title")}
      description={t(build.method === "shell" ? "cancel.shellStays" : "cancel.help")}
      okText={t("cancel.ok")}
      cancelText={t("cancel.goOn")}
      placement="bottomRight"
      onConfirm={() => cancelling.mutateAsync().catch(report)}
    >
      <Button danger size={size}>
        {t("cancel.action")}
      </Button>
    </Confirm>
  );
}
