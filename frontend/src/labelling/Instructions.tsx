import { Input } from "antd";
import { useState } from "react";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { type Labelling, useInstruct } from "./queries";
import { useText } from "./text";

export function InstructionsField(props: { value: string; onChange: (value: string) => void; refusal: unknown }) {
  const t = useText();
  return (
    <FormField
      label={t("instructions.title")}
      help={t("instructions.help")}
      error={fieldError(props.refusal, "instructions")}
    >
      <Input.TextArea
        autoSize={{ minRows: 2, maxRows: 10 }}
        value={props.value}
        onChange={({ target }) => props.onChange(target.value)}
      />
    </FormField>
  );
}

export function InstructionsDialog({ labelling, onClose }: { labelling: Labelling; onClose: () => void }) {
  const [text, setText] = useState(labelling.instructions);
  const saving = useInstruct(labelling.name);
  return (
    <FormDialog
      title={useText()("instructions.edit")}
      okText={useCommonText()("save")}
      request={saving}
      fields={["instructions"]}
      onSubmit={() => saving.mutate(text, { onSuccess: onClose })}
      onClose={onClose}
    >
      <InstructionsField value={text} onChange={setText} refusal={saving.error} />
    </FormDialog>
  );
}
