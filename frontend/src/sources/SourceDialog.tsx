import { Alert, Button, Input, Segmented, Select } from "antd";
import { useState } from "react";
import { fieldError, problemsOf } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { More } from "@/ui/More";
import { Refusal } from "@/ui/ProblemList";
import { Sentence } from "@/ui/Sentence";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import {
  addressOf,
  type Draft,
  draftOf,
  hasAddress,
  KINDS,
  TEXT_NAMES,
  type TextName,
  tlsChoices,
  usualPort,
} from "./drafts";
import { type Kind, type Source, useSave, useTrial } from "./queries";
import styles from "./sources.module.css";
import { useText } from "./text";

interface SourceDialogProps {
  /** Without it, one is added. */
  source?: Source;
  onClose: () => void;
  onSaved: (name: string) => void;
}

export function SourceDialog({ source, onClose, onSaved }: SourceDialogProps) {
  const [t, common, saving, trial] = [useText(), useCommonText(), useSave(!source), useTrial()];
  const [draft, setDraft] = useState(draftOf(source));
  const { kind, name, description } = draft;
  const [address, isBucket] = [addressOf(draft), kind === "s3"];
  const keepsPassword = source?.has_password && JSON.stringify(address) === JSON.stringify(addressOf(draftOf(source)));
  // A public bucket has no key, and so no secret that could be asked for again.
  const password = draft.password || (kind === "sqlite" || !draft.username ? "" : undefined);

  function change(changes: Partial<Draft>) {
    setDraft({ ...draft, ...changes });
    trial.reset();
  }
  function test() {
    saving.reset();
    trial.mutate({ address, password, source: source?.name });
  }
  const errorAt = (field: string) => fieldError(saving.error ?? trial.error, field);
  const text = (field: TextName) => ({
    value: draft[field],
    error: errorAt(field),
    onChange: (value: string) => change({ [field]: value }),
  });

  const server = (
    <>
      <div className={styles.hostAndPort}>
        <TextField
          label={t("field.host")}
          placeholder={isBucket ? "s3.amazonaws.com" : "db.example.org"}
          {...text("host")}
        />
        <TextField
          label={t("field.port")}
          placeholder={usualPort(draft)}
          {...text("port")}
          onChange={(port) => change({ port: port.replace(/\D/g, "").slice(0, 5) })}
        />
      </div>
      <div className={styles.pair}>
        <TextField
          label={t(isBucket ? "field.bucket" : "field.database")}
          {...text(isBucket ? "bucket" : "database")}
        />
        <FormField label={t("field.tls")} error={errorAt("tls")}>
          <Select
            value={draft.tls}
            options={tlsChoices(kind).map((value) => ({ value, label: t(`tls.${value}`) }))}
            onChange={(tls) => change({ tls })}
          />
        </FormField>
        <TextField label={t(isBucket ? "field.accessKey" : "field.username")} {...text("username")} />
        <FormField label={t(isBucket ? "field.secretKey" : "field.password")} error={errorAt("password")}>
          <Input.Password
            autoComplete="new-password"
            placeholder={source?.has_password ? t(keepsPassword ? "form.kept" : "form.again") : undefined}
            value={draft.password}
            onChange={({ target }) => change({ password: target.value })}
          />
        </FormField>
      </div>
      {draft.tls === "verify" || isBucket ? (
        <More title={t("form.more")} wanted={Boolean(draft.prefix || draft.region || draft.ca_certificate)}>
          {isBucket && (
            <div className={styles.pair}>
              <TextField label={t("field.prefix")} placeholder="exports/" {...text("prefix")} />
              <TextField label={t("field.region")} placeholder="us-east-1" {...text("region")} />
            </div>
          )}
          <FormField label={t("field.certificate")} error={errorAt("ca_certificate")} help={t("form.certificateHelp")}>
            <Input.TextArea
              className="mono"
              rows={3}
              value={draft.ca_certificate}
              onChange={({ target }) => change({ ca_certificate: target.value })}
            />
          </FormField>
        </More>
      ) : null}
    </>
  );

  return (
    <FormDialog
      width={660}
      title={source ? t("form.edit", { name }) : t("add")}
      okText={common("save")}
      request={saving}
      fields={[...TEXT_NAMES, "tls"]}
      incomplete={!name.trim() || !hasAddress(draft)}
      onSubmit={() =>
        saving.mutate(
          { name: name.trim(), description, address, password },
          { onSuccess: (saved) => onSaved(saved.name) },
        )
      }
      onClose={onClose}
    >
      {!source && (
        <Segmented<Kind>
          block
          aria-label={t("field.kind")}
          className={styles.kinds}
          value={kind}
          options={Object.entries(KINDS).map(([value, label]) => ({ value: value as Kind, label }))}
          onChange={(chosen) => change({ kind: chosen, tls: tlsChoices(chosen)[0] })}
        />
      )}
      <div className={source ? undefined : styles.pair}>
        {!source && <TextField autoFocus label={common("name")} {...text("name")} />}
        <TextField label={common("description")} {...text("description")} />
      </div>
      {kind === "sqlite" ? (
        <TextField label={t("field.path")} help={t("form.pathHelp")} placeholder="data/shop.db" {...text("path")} />
      ) : (
        server
      )}
      <div className={styles.trial}>
        <Button disabled={!hasAddress(draft)} loading={trial.isPending} onClick={test}>
          {t("test")}
        </Button>
        {trial.data ? (
          <Verdict {...trial.data} />
        ) : (
          !isBucket && kind !== "sqlite" && <span className="quiet">{t("form.advice")}</span>
        )}
      </div>
      {!problemsOf(trial.error).length && <Refusal error={trial.error} />}
    </FormDialog>
  );
}

export function Verdict({ ok, message, onClose }: { ok: boolean; message: string; onClose?: () => void }) {
  const title = <Sentence text={message} />;
  return <Alert showIcon type={ok ? "success" : "error"} title={title} closable={onClose && { onClose }} />;
}
