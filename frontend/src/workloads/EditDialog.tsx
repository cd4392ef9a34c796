import { Input } from "antd";
import { useState } from "react";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { hasProgram } from "./kinds";
import { isAtRest, useEditWorkload, usePlaces, type Workload } from "./queries";
import { draftOf, requestOf } from "./setup";
import { IdleField, ImageField, PlaceField, ResourceFields, SETUP_FIELDS } from "./SetupFields";
import { useText } from "./text";
import styles from "./workloads.module.css";

export function EditDialog({ workload, onClose }: { workload: Workload; onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const places = usePlaces().data;
  const editing = useEditWorkload(workload.id);
  const [name, setName] = useState(workload.name);
  const [draft, onChange] = useState(() => draftOf(workload));
  const isUp = !isAtRest(workload);
  const fields = { draft, onChange, refusal: editing.error, disabled: isUp };

  function submit() {
    const forNextStart = isUp ? {} : { ...requestOf(draft, []), image: draft.image || null };
    editing.mutate({ name: name.trim(), idle_seconds: draft.idleSeconds, ...forNextStart }, { onSuccess: onClose });
  }

  return (
    <FormDialog
      title={t("form.editTitle", { name: workload.name })}
      okText={common("save")}
      request={editing}
      fields={SETUP_FIELDS}
      incomplete={!name.trim()}
      onSubmit={submit}
      onClose={onClose}
    >
      <FormField label={common("name")} error={fieldError(editing.error, "name")}>
        <Input autoFocus autoComplete="off" value={name} onChange={({ target }) => setName(target.value)} />
      </FormField>
      <IdleField {...fields} />
      {isUp && <p className={styles.note}>{t("form.stopFirst")}</p>}
      {places && <PlaceField {...fields} places={places} />}
      {places && hasProgram(workload.kind) && !(isUp && workload.way === "process") && (
        <ImageField {...fields} places={places} />
      )}
      <ResourceFields {...fields} />
    </FormDialog>
  );
}
