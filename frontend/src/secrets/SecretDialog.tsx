import { EyeInvisibleOutlined, EyeOutlined } from "@ant-design/icons";
import { Button, Form, Input } from "antd";
import { useState } from "react";
import { useProject } from "@/app/session";
import { Dialog } from "@/ui/Dialog";
import { fieldError } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { useSecrets, useSetSecret } from "./queries";
import styles from "./secrets.module.css";
import { useText } from "./text";

const VARIABLE = /^[A-Za-z_][A-Za-z0-9_]*$/;
const MIN_MASKED_BYTES = 6;

interface SecretDialogProps {
  /** The secret whose value is replaced. Without it, a new one is made. */
  existing?: string;
  onSaved?: (name: string) => void;
  onClose: () => void;
}

export function SecretDialog({ existing, onSaved, onClose }: SecretDialogProps) {
  const t = useText();
  const common = useCommonText();
  const project = useProject().name;
  const secrets = useSecrets(project).data;
  const saving = useSetSecret(project);
  const [name, setName] = useState(existing ?? "");
  const [value, setValue] = useState("");
  const [revealed, setRevealed] = useState(false);
  const [tried, setTried] = useState(false);

  let nameFault = (name || tried) && !VARIABLE.test(name) ? t("badName") : undefined;
  if (!existing && saving.isIdle && secrets?.some((each) => each.name === name)) nameFault = t("nameTaken");
  const nameError = nameFault ?? fieldError(saving.error, "name");
  const valueError = tried && !value ? t("noValue") : fieldError(saving.error, "value");
  let caution = value.trim() === value ? undefined : t("spaces");
  if (value && new Blob([value.trim()]).size < MIN_MASKED_BYTES) caution = t("tooShort", { count: MIN_MASKED_BYTES });

  function save() {
    setTried(true);
    if (nameFault || !name || !value || saving.isPending) return;
    const onSuccess = () => {
      onSaved?.(name);
      onClose();
    };
    saving.mutate({ name, value }, { onSuccess });
  }

  const edit = (set: (text: string) => void) => (event: { target: { value: string } }) => {
    set(event.target.value);
    if (saving.isError) saving.reset();
  };

  return (
    <Dialog
      title={existing ? t("replace") : t("add")}
      okText={common("save")}
      confirmLoading={saving.isPending}
      mask={{ closable: false }}
      onOk={save}
      onCancel={onClose}
    >
      <Form layout="vertical" component="div" className={styles.form}>
        <FormField label={common("name")} error={nameError} help={t("nameHelp")}>
          <Input
            className={styles.mono}
            autoFocus={!existing}
            autoComplete="off"
            spellCheck={false}
            disabled={Boolean(existing)}
            placeholder="HF_TOKEN"
            value={name}
            onChange={edit(setName)}
            onPressEnter={save}
          />
        </FormField>
        <Form.Item
          label={t("value")}
          htmlFor="secret-value"
          validateStatus={valueError ? "error" : caution ? "warning" : ""}
          help={valueError ?? caution ?? t("valueHelp")}
        >
          <div className={styles.value} data-revealed={revealed}>
            <Input.TextArea
              id="secret-value"
              className={styles.mono}
              autoFocus={Boolean(existing)}
              autoComplete="off"
              spellCheck={false}
              autoSize={{ minRows: 3, maxRows: 10 }}
              value={value}
              onChange={edit(setValue)}
            />
            <Button
              type="text"
              size="small"
              icon={revealed ? <EyeOutlined aria-hidden /> : <EyeInvisibleOutlined aria-hidden />}
              aria-label={t("reveal")}
              aria-pressed={revealed}
              onClick={() => setRevealed(!revealed)}
            />
          </div>
        </Form.Item>
        {!nameError && !valueError && <Refusal error={saving.error} />}
      </Form>
    </Dialog>
  );
}
