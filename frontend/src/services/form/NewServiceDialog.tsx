import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import { usePlaces } from "@/workloads/queries";
import { KeyReveal } from "../KeyReveal";
import { useCreateService } from "../queries";
import { KeyChoice } from "./controls";
import { draftOf, isComplete, type Scaling, type Spec, specOf } from "./draft";
import { SCALING_FIELDS, ScalingFields } from "./ScalingFields";
import { RareFields, ResourceFields, ServerFields, specFields } from "./SpecFields";
import { useFormText } from "./text";
import { WhatFields } from "./WhatFields";

interface NewServiceDialogProps {
  spec?: Spec;
  name?: string;
  onClose: () => void;
}

export function NewServiceDialog({ spec, onClose, ...given }: NewServiceDialogProps) {
  const [t, common] = [useFormText(), useCommonText()];
  const [navigate, creation, places] = [useNavigate(), useCreateService(), usePlaces()];
  const [draft, setDraft] = useState(() => draftOf(spec));
  const [typedName, setName] = useState(given.name);
  const [scaling, setScaling] = useState<Scaling>({});
  const [needsKey, setNeedsKey] = useState(true);
  const name = typedName ?? draft.model;
  const refusal = creation.error;
  const editing = { value: draft, onChange: setDraft, refusal, places: places.data ?? [] };
  const open = (made: { project: string; name: string }) => void navigate(paths.service(made.project, made.name));

  const made = creation.data;
  if (made?.key)
    return <KeyReveal title={t("created", { name: made.name })} secret={made.key} onClose={() => open(made)} />;

  function submit() {
    const body = { ...specOf(draft, editing.places), name: name.trim(), scaling, needs_key: needsKey };
    creation.mutate(body, { onSuccess: (made) => made.key || open(made) });
  }
  return (
    <FormDialog
      width={720}
      title={t("newService")}
      okText={t("deploy")}
      request={{ isPending: creation.isPending, error: refusal ?? places.error }}
      fields={["name", ...specFields(draft), ...SCALING_FIELDS]}
      incomplete={!name.trim() || !isComplete(draft) || !places.data}
      onSubmit={submit}
      onClose={onClose}
    >
      {places.data && (
        <>
          <WhatFields {...editing} />
          <TextField
            label={common("name")}
            help={t("nameHelp")}
            error={fieldError(refusal, "name")}
            value={name}
            onChange={setName}
          />
          {draft.server !== "plain" && <ServerFields {...editing} />}
          <ResourceFields {...editing} />
          <ScalingFields value={scaling} onChange={setScaling} refusal={refusal} />
          <RareFields {...editing}>
            <KeyChoice value={needsKey} onChange={setNeedsKey} />
          </RareFields>
        </>
      )}
    </FormDialog>
  );
}
