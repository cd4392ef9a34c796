import { useState } from "react";
import { problemsOf } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { More } from "@/ui/More";
import { usePlaces } from "@/workloads/queries";
import { type ServiceSummary, useDeploy } from "../queries";
import { draftOf, isComplete, type Rollout, rolloutOf, specOf } from "./draft";
import styles from "./form.module.css";
import { ModeField, ROLLOUT_FIELDS, RolloutFields } from "./RolloutFields";
import { RareFields, ResourceFields, ServerFields, specFields } from "./SpecFields";
import { useFormText } from "./text";
import { WhatFields } from "./WhatFields";

interface RevisionDialogProps {
  service: ServiceSummary;
  /** NAME@NUMBER. By default, the newest version of the model that it serves. */
  model?: string;
  onClose: () => void;
  onDeployed: () => void;
}

const FOLDED = ["server", "resources", "cluster", "group"];

/** It starts from what the service runs now. */
export function RevisionDialog({ service, model, onClose, onDeployed }: RevisionDialogProps) {
  const t = useFormText();
  const [deploying, places] = [useDeploy(), usePlaces()];
  const { current } = service;
  const [draft, setDraft] = useState(() => draftOf({ ...current.spec, model: model ?? current.model }));
  const [rollout, setRollout] = useState<Rollout>({});
  const refusal = deploying.error;
  const editing = { value: draft, onChange: setDraft, refusal, places: places.data ?? [] };
  const rolling = { value: rollout, onChange: setRollout, refusal };

  function submit() {
    const body = { ...specOf(draft, editing.places), rollout: rolloutOf(rollout) };
    deploying.mutate({ service, body }, { onSuccess: onDeployed });
  }
  return (
    <FormDialog
      width={720}
      title={t("deployTo", { name: service.name })}
      okText={t("deploy")}
      request={{ isPending: deploying.isPending, error: refusal ?? places.error }}
      fields={[...specFields(draft), ...ROLLOUT_FIELDS]}
      incomplete={!isComplete(draft) || !places.data}
      onSubmit={submit}
      onClose={onClose}
    >
      {places.data && (
        <>
          <WhatFields {...editing} />
          <h3 className={styles.heading}>{t("rollout.title")}</h3>
          <ModeField {...rolling} />
          <RolloutFields {...rolling} />
          <More
            title={t("spec.resources")}
            wanted={problemsOf(refusal).some(({ path }) => FOLDED.includes(String(path.at(-1))))}
          >
            {draft.server !== "plain" && <ServerFields {...editing} />}
            <ResourceFields {...editing} />
          </More>
          <RareFields {...editing} />
        </>
      )}
    </FormDialog>
  );
}
