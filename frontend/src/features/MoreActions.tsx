import { MoreOutlined } from "@ant-design/icons";
import { Button, Dropdown } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { FormDialog } from "@/ui/FormDialog";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { SETTINGS_FIELDS, SettingsFields } from "./fields";
import { type FeatureView, type Settings, useAdjust, useDeleteView } from "./queries";
import { useText } from "./text";
import { ViewDialog } from "./ViewDialog";

export function MoreActions({ view, onRewrite }: { view: FeatureView; onRewrite: () => void }) {
  const [t, common, project, navigate] = [useText(), useCommonText(), useProject().name, useNavigate()];
  const [needsRole, removal] = [useNeedsRole(), useDeleteView(view.name)];
  const [dialog, setDialog] = useState<"settings" | "redefine" | "delete">();
  const close = () => setDialog(undefined);
  const items = [
    { key: "settings", label: t("view.settings"), onClick: () => setDialog("settings") },
    { key: "redefine", label: t("view.redefine"), onClick: () => setDialog("redefine") },
    { key: "rewrite", label: t("rewrite"), onClick: onRewrite },
    { key: "delete", label: common("delete"), danger: true, onClick: () => setDialog("delete") },
  ];
  return (
    <>
      <Dropdown autoFocus trigger={["click"]} placement="bottomRight" menu={{ items }} disabled={needsRole.disabled}>
        <Button aria-label={common("more")} icon={<MoreOutlined aria-hidden />} {...needsRole} />
      </Dropdown>
      {dialog === "settings" && <SettingsDialog view={view} onClose={close} />}
      {dialog === "redefine" && <ViewDialog saved={view} onClose={close} />}
      {dialog === "delete" && (
        <DeleteDialog
          title={t("deleteTitle", { name: view.name })}
          help={t("view.deleteHelp")}
          removal={removal}
          onClose={close}
          onDeleted={() => void navigate(paths.features(project), { replace: true })}
        />
      )}
    </>
  );
}

function SettingsDialog({ view, onClose }: { view: FeatureView; onClose: () => void }) {
  const [t, common, saving] = [useText(), useCommonText(), useAdjust(view.name)];
  const [changes, setChanges] = useState<Settings>({});
  return (
    <FormDialog
      width={600}
      title={t("view.settings")}
      okText={common("save")}
      request={saving}
      fields={SETTINGS_FIELDS}
      onSubmit={() => saving.mutate(changes, { onSuccess: onClose })}
      onClose={onClose}
    >
      <SettingsFields
        value={{ ...view, ...changes }}
        onChange={(more) => setChanges({ ...changes, ...more })}
        refusal={saving.error}
      />
    </FormDialog>
  );
}
