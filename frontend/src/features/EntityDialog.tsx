import { CloseOutlined, PlusOutlined } from "@ant-design/icons";
import { Button, Input, Select } from "antd";
import { useState } from "react";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import styles from "./features.module.css";
import { type Entity, useCreateEntity } from "./queries";
import { useText } from "./text";

type Key = Entity["keys"][number];
const KEY_TYPES = ["text", "integer"] as const;
const NEW_KEY: Key = { name: "", type: "text" };

export function EntityDialog({ onClose, onMade }: { onClose: () => void; onMade?: (entity: Entity) => void }) {
  const [t, common, saving] = [useText(), useCommonText(), useCreateEntity()];
  const [name, setName] = useState("");
  const [description, setDescription] = useState("");
  const [keys, setKeys] = useState([NEW_KEY]);
  function made(entity: Entity) {
    onMade?.(entity);
    onClose();
  }
  return (
    <FormDialog
      title={t("entity.new")}
      okText={common("create")}
      request={saving}
      fields={["name", "description"]}
      incomplete={!name.trim() || keys.some((key) => !key.name.trim())}
      onSubmit={() => {
        const trimmed = keys.map((key) => ({ ...key, name: key.name.trim() }));
        saving.mutate({ name: name.trim(), description, keys: trimmed }, { onSuccess: made });
      }}
      onClose={onClose}
    >
      <TextField
        autoFocus
        label={common("name")}
        help={t("entity.help")}
        error={fieldError(saving.error, "name")}
        value={name}
        onChange={setName}
      />
      <fieldset className={styles.group}>
        <legend>{t("entity.keys")}</legend>
        {keys.map((key, at) => (
          <div key={at} className={styles.key}>
            <Input
              aria-label={t("entity.key", { number: at + 1 })}
              placeholder="customer_id"
              value={key.name}
              onChange={({ target }) => setKeys(keys.with(at, { ...key, name: target.value }))}
            />
            <Select
              aria-label={t("typeOf", { name: t("entity.key", { number: at + 1 }) })}
              value={key.type}
              options={KEY_TYPES.map((value) => ({ value, label: t(`types.${value}`) }))}
              onChange={(type) => setKeys(keys.with(at, { ...key, type }))}
            />
            <Button
              type="text"
              aria-label={t("entity.removeKey")}
              icon={<CloseOutlined aria-hidden />}
              disabled={keys.length === 1}
              onClick={() => setKeys(keys.toSpliced(at, 1))}
            />
          </div>
        ))}
        <Button size="small" icon={<PlusOutlined aria-hidden />} onClick={() => setKeys([...keys, NEW_KEY])}>
          {t("entity.addKey")}
        </Button>
      </fieldset>
      <TextField
        label={common("description")}
        error={fieldError(saving.error, "description")}
        value={description}
        onChange={setDescription}
      />
    </FormDialog>
  );
}
