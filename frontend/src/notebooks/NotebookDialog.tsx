import { Form, Input, Segmented } from "antd";
import { useState } from "react";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { type NotebookKind, NOTEBOOKS, useKindName } from "@/workloads/kinds";
import { useOpenProgram } from "@/workloads/opening";
import { usePlaces } from "@/workloads/queries";
import { newDraft, placeIn, requestOf } from "@/workloads/setup";
import { IdleField, ImageField, PlaceField, ResourceFields, SETUP_FIELDS } from "@/workloads/SetupFields";
import { Installation } from "./Installation";
import { useCreateNotebook, useProgram } from "./queries";
import { useText } from "./text";

export function NotebookDialog({ onClose }: { onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const nameOf = useKindName();
  const places = usePlaces().data;
  const creation = useCreateNotebook();
  const open = useOpenProgram();
  const [kind, setKind] = useState<NotebookKind>("jupyterlab");
  const [name, setName] = useState("");
  const [draft, onChange] = useState(newDraft());
  const program = useProgram(kind);
  const isProcess = placeIn(places ?? [], draft)?.way === "process";
  const isMissing = isProcess && program?.installed === false;
  const fields = { draft, onChange, refusal: creation.error };

  function submit() {
    const body = {
      ...requestOf(draft, places ?? []),
      kind,
      name: name.trim() || null,
      image: (!isProcess && draft.image) || null,
      idle_seconds: draft.idleSeconds,
    };
    creation.mutate(body, {
      onSuccess(notebook) {
        onClose();
        open(notebook);
      },
    });
  }

  return (
    <FormDialog
      title={t("new")}
      okText={t("create")}
      request={creation}
      fields={SETUP_FIELDS}
      incomplete={isMissing}
      onSubmit={submit}
      onClose={onClose}
    >
      <Form.Item>
        <Segmented
          block
          aria-label={t("program")}
          value={kind}
          onChange={setKind}
          options={NOTEBOOKS.map((value) => ({ value, label: nameOf(value) }))}
        />
      </Form.Item>
      {isMissing && (
        <Form.Item>
          <Installation key={kind} program={kind} />
        </Form.Item>
      )}
      <FormField label={common("name")} error={fieldError(creation.error, "name")}>
        <Input
          autoFocus
          autoComplete="off"
          placeholder={t("anyName")}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      </FormField>
      {places && <PlaceField {...fields} places={places} />}
      {places && <ImageField {...fields} places={places} defaultImage={program?.default_image} />}
      <ResourceFields {...fields} />
      <IdleField {...fields} usual={program?.idle_seconds} />
    </FormDialog>
  );
}
