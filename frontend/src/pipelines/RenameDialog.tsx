import { Form, Input, Modal } from "antd";
import { useId, useState } from "react";
import { fieldError } from "@/ui/errors";
import { Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { useRename, type Pipeline } from "./queries";
import { useText } from "./text";

export function RenameDialog({ pipeline, onClose }: { pipeline: Pipeline; onClose: () => void }) {
  const [t, common] = [useText(), useCommonText()];
  const id = useId();
  const rename = useRename(pipeline.id);
  const [name, setName] = useState(pipeline.name);
  const [description, setDescription] = useState(pipeline.description);
  const [atName, atDescription] = [fieldError(rename.error, "name"), fieldError(rename.error, "description")];
  return (
    <Modal
      open
      title={t("rename")}
      okText={common("save")}
      okButtonProps={{ htmlType: "submit", form: id, disabled: !name.trim() }}
      cancelText={common("cancel")}
      confirmLoading={rename.isPending}
      onCancel={onClose}
    >
      <Form
        id={id}
        layout="vertical"
        onFinish={() => rename.mutate({ name: name.trim(), description }, { onSuccess: onClose })}
        onChange={() => rename.isError && rename.reset()}
      >
        <Form.Item label={common("name")} htmlFor={`${id}-name`} help={atName} validateStatus={atName ? "error" : ""}>
          <Input id={`${id}-name`} autoFocus value={name} onChange={({ target }) => setName(target.value)} />
        </Form.Item>
        <Form.Item
          label={common("description")}
          htmlFor={`${id}-description`}
          help={atDescription}
          validateStatus={atDescription ? "error" : ""}
        >
          <Input.TextArea
            id={`${id}-description`}
            autoSize={{ minRows: 2, maxRows: 8 }}
            value={description}
            onChange={({ target }) => setDescription(target.value)}
          />
        </Form.Item>
      </Form>
      {!atName && !atDescription && <Refusal error={rename.error} />}
    </Modal>
  );
}
