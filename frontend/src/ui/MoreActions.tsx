import { MoreOutlined } from "@ant-design/icons";
import type { UseMutationResult } from "@tanstack/react-query";
import { Button, Dropdown, Input } from "antd";
import { useState, type ComponentProps } from "react";
import { DeleteDialog } from "./DeleteDialog";
import { fieldError } from "./errors";
import { FormDialog } from "./FormDialog";
import { FormField } from "./FormField";
import { useNeedsRole } from "./role";
import { useCommonText } from "./text";

interface Described {
  description: string;
  saving: UseMutationResult<unknown, Error, string>;
}

interface MoreActionsProps extends Described {
  deletion: Omit<ComponentProps<typeof DeleteDialog>, "onClose">;
  /** In a table's row, where it needs a name of its own. */
  rowLabel?: string;
}

/** The menu of something that has a description and can be deleted. */
export function MoreActions({ deletion, rowLabel, ...described }: MoreActionsProps) {
  const [common, needsRole] = [useCommonText(), useNeedsRole()];
  const [dialog, setDialog] = useState<"describe" | "delete">();
  const close = () => setDialog(undefined);
  const items = [
    { key: "describe", label: common("describe"), onClick: () => setDialog("describe") },
    { key: "delete", label: common("delete"), danger: true, onClick: () => setDialog("delete") },
  ];
  const look = rowLabel ? ({ type: "text", size: "small" } as const) : {};
  return (
    <>
      <Dropdown autoFocus trigger={["click"]} placement="bottomRight" menu={{ items }} disabled={needsRole.disabled}>
        <Button aria-label={rowLabel ?? common("more")} icon={<MoreOutlined aria-hidden />} {...look} {...needsRole} />
      </Dropdown>
      {dialog === "describe" && <DescribeDialog {...described} onClose={close} />}
      {dialog === "delete" && <DeleteDialog {...deletion} onClose={close} />}
    </>
  );
}

function DescribeDialog({ description, saving, onClose }: Described & { onClose: () => void }) {
  const common = useCommonText();
  const [text, setText] = useState(description);
  return (
    <FormDialog
      title={common("describe")}
      okText={common("save")}
      request={saving}
      fields={["description"]}
      onSubmit={() => saving.mutate(text, { onSuccess: onClose })}
      onClose={() => {
        saving.reset();
        onClose();
      }}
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
