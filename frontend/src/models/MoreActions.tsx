import { MoreOutlined } from "@ant-design/icons";
import { Button, Dropdown, Input } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { DeleteDialog } from "@/ui/DeleteDialog";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { type Target, useDelete, useDescribe } from "./queries";
import { useText } from "./text";

interface Described {
  target: Target;
  description: string;
}

export function MoreActions({ target, description }: Described) {
  const [t, common, project, navigate] = [useText(), useCommonText(), useProject().name, useNavigate()];
  const [needsRole, removal] = [useNeedsRole(), useDelete(target)];
  const [dialog, setDialog] = useState<"describe" | "delete">();
  const close = () => setDialog(undefined);
  const { model, number } = target;
  const items = [
    { key: "describe", label: t("describe"), onClick: () => setDialog("describe") },
    { key: "delete", label: common("delete"), danger: true, onClick: () => setDialog("delete") },
  ];
  return (
    <>
      <Dropdown autoFocus trigger={["click"]} placement="bottomRight" menu={{ items }} disabled={needsRole.disabled}>
        <Button aria-label={common("more")} icon={<MoreOutlined aria-hidden />} {...needsRole} />
      </Dropdown>
      {dialog === "describe" && <DescribeDialog target={target} description={description} onClose={close} />}
      {dialog === "delete" && (
        <DeleteDialog
          title={t("delete.title", { name: number ? `${model}@${number}` : model })}
          help={t(number ? "delete.version" : "delete.model")}
          removal={removal}
          onClose={close}
          onDeleted={() =>
            void navigate(number ? paths.model(project, model) : paths.models(project), { replace: true })
          }
        />
      )}
    </>
  );
}

function DescribeDialog({ target, description, onClose }: Described & { onClose: () => void }) {
  const [t, common, saving] = [useText(), useCommonText(), useDescribe(target)];
  const [text, setText] = useState(description);
  return (
    <FormDialog
      title={t("describe")}
      okText={common("save")}
      request={saving}
      fields={["description"]}
      onSubmit={() => saving.mutate(text, { onSuccess: onClose })}
      onClose={onClose}
    >
      <FormField label={common("description")} error={fieldError(saving.error, "description")}>
        <Input.TextArea
          autoFocus
          autoSize={{ minRows: 3, maxRows: 12 }}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </FormField>
    </FormDialog>
  );
}
