import { Input } from "antd";
import { useState } from "react";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import styles from "./labelling.module.css";
import { type Label, type Labelling, useSaveLabel } from "./queries";
import { useText } from "./text";

export function LabelDialog({
  labelling,
  label,
  onClose,
}: {
  labelling: Labelling;
  label?: Label;
  onClose: () => void;
}) {
  const [t, common, saving] = [useText(), useCommonText(), useSaveLabel(labelling.name, label?.id)];
  const [name, setName] = useState(label?.name ?? "");
  const [key, setKey] = useState(label?.key ?? "");
  const [colour, setColour] = useState(label?.colour);
  return (
    <FormDialog
      title={label ? t("label.edit", { name: label.name }) : t("label.add")}
      okText={common("save")}
      width={420}
      request={saving}
      fields={["name", "key"]}
      incomplete={!name.trim()}
      onSubmit={() => saving.mutate({ name: name.trim(), key: key || null, colour }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <TextField
        autoFocus
        label={common("name")}
        value={name}
        onChange={setName}
        error={fieldError(saving.error, "name")}
        help={label && t("label.renameHelp")}
      />
      <div className={styles.pair}>
        <TextField
          label={t("label.key")}
          value={key}
          onChange={(typed) =>
            setKey(
              typed
                .toLowerCase()
                .replace(/[^0-9a-z]/g, "")
                .slice(-1),
            )
          }
          error={fieldError(saving.error, "key")}
          help={t("label.keyHelp")}
        />
        {colour && (
          <FormField label={t("label.colour")}>
            <Input
              type="color"
              className={styles.colour}
              value={colour}
              onChange={({ target }) => setColour(target.value)}
            />
          </FormField>
        )}
      </div>
    </FormDialog>
  );
}
