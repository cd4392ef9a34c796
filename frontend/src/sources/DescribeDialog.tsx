import { Input } from "antd";
import { useState } from "react";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import { type Table, useDescribe } from "./queries";
import styles from "./sources.module.css";
import { useText } from "./text";

/** Only what is typed is sent, so that the rest goes on following the database's own comments. */
export function DescribeDialog({ source, table, onClose }: { source: string; table: Table; onClose: () => void }) {
  const [t, common, saving] = [useText(), useCommonText(), useDescribe(source)];
  const [owner, setOwner] = useState<string>();
  const [description, setDescription] = useState<string>();
  const [columns, setColumns] = useState(new Map<string, string>());
  const notes = { table: table.reference, owner, description, columns: Object.fromEntries(columns) };
  return (
    <FormDialog
      width={600}
      title={t("describe.title", { name: table.reference })}
      okText={common("save")}
      request={saving}
      fields={["owner", "description"]}
      onSubmit={() => saving.mutate(notes, { onSuccess: onClose })}
      onClose={onClose}
    >
      <p className="quiet">{t("describe.help")}</p>
      <TextField
        autoFocus
        label={t("describe.owner")}
        value={owner ?? table.owner ?? ""}
        error={fieldError(saving.error, "owner")}
        onChange={setOwner}
      />
      <FormField label={common("description")} error={fieldError(saving.error, "description")}>
        <Input.TextArea
          autoSize={{ minRows: 2, maxRows: 6 }}
          value={description ?? table.description ?? ""}
          onChange={({ target }) => setDescription(target.value)}
        />
      </FormField>
      <div className={styles.columnNotes}>
        {table.columns?.map(({ name, description: present }) => (
          <label key={name}>
            <span className="mono truncate" title={name}>
              {name}
            </span>
            <Input
              value={columns.get(name) ?? present ?? ""}
              onChange={({ target }) => setColumns(new Map(columns).set(name, target.value))}
            />
          </label>
        ))}
      </div>
    </FormDialog>
  );
}
