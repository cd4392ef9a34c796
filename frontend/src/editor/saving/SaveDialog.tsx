import { Alert, Form, Input, type InputRef, Modal } from "antd";
import { useRef, useState } from "react";
import { ApiError } from "@/api/client";
import { fieldError, useErrorMessage } from "@/ui/errors";
import { useCommonText } from "@/ui/text";
import { useSavingText } from "./text";

interface SaveDialogProps {
  /** A new pipeline also needs a name. */
  naming: boolean;
  busy: boolean;
  error: unknown;
  onSave: (words: { name: string; note: string }) => void;
  onClose: () => void;
}

export function SaveDialog({ naming, busy, error, onSave, onClose }: SaveDialogProps) {
  const t = useSavingText();
  const common = useCommonText();
  const describe = useErrorMessage();
  const first = useRef<InputRef>(null);
  const [words, setWords] = useState({ name: "", note: "" });
  const taken = error instanceof ApiError && error.status === 409 ? error.message : undefined;
  const errors = { name: fieldError(error, "name") ?? taken, note: fieldError(error, "note") };

  const field = (key: keyof typeof words, label: string, leads: boolean) => (
    <Form.Item label={label} htmlFor={`save-${key}`} validateStatus={errors[key] && "error"} help={errors[key]}>
      <Input
        id={`save-${key}`}
        ref={leads ? first : undefined}
        autoFocus={leads}
        autoComplete="off"
        placeholder={t(`dialog.${key}Example`)}
        value={words[key]}
        onChange={(event) => setWords({ ...words, [key]: event.target.value })}
      />
    </Form.Item>
  );
  return (
    <Modal
      open
      width={460}
      title={t(naming ? "dialog.first" : "dialog.next")}
      okText={common("save")}
      okButtonProps={{ htmlType: "submit", form: "save-form", loading: busy }}
      onCancel={onClose}
      afterOpenChange={(open) => open && document.activeElement?.tagName !== "INPUT" && first.current?.focus()}
    >
      <Form id="save-form" layout="vertical" style={{ marginTop: 16 }} onFinish={() => busy || onSave(words)}>
        {naming && field("name", common("name"), true)}
        {field("note", t("dialog.note"), !naming)}
        {error != null && !errors.name && !errors.note && <Alert type="error" showIcon title={describe(error)} />}
      </Form>
    </Modal>
  );
}
