import { Button, Checkbox, Select } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { OperationFailure } from "@/operations/OperationStatus";
import { useOperation } from "@/operations/queries";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import { DataFields } from "./DataFields";
import { type Draft, draftOf, settled, wholeData } from "./draft";
import { EntityDialog } from "./EntityDialog";
import styles from "./features.module.css";
import { ChoiceField, SETTINGS_FIELDS, SettingsFields, ZONES } from "./fields";
import { type FeatureView, useColumns, useDefine, useEntities, useRefresh } from "./queries";
import { useText } from "./text";

const FIELDS = ["name", "entity", "dataset", "source", "query", "timezone", ...SETTINGS_FIELDS];
const ITEMS = ["text", "integer", "float"] as const;
const TYPES = [...ITEMS, "boolean", "date", "timestamp", ...ITEMS.map((item) => `${item}_list` as const)] as const;

export function ViewDialog({ saved, onClose }: { saved?: FeatureView; onClose: () => void }) {
  const [t, common, project, navigate] = [useText(), useCommonText(), useProject().name, useNavigate()];
  const [draft, setDraft] = useState(() => draftOf(saved));
  const change = (more: Partial<Draft>) => setDraft((before) => ({ ...before, ...more }));
  const [isAddingEntity, setAddingEntity] = useState(false);
  const [entities, reading] = [useEntities(), useColumns(wholeData(draft.data))];
  const entity = entities.data?.find(({ name }, _, all) => name === draft.entity || all.length === 1);
  const filled = settled(draft, reading.columns ?? [], entity, saved);
  const [saving, refresh] = [useDefine(!saved), useRefresh()];
  const check = useOperation(project, saving.data?.id, {
    onSucceeded: ({ view }) => {
      void refresh();
      onClose();
      if (!saved) void navigate(paths.featureView(project, view as string));
    },
  });
  return (
    <>
      <FormDialog
        width={680}
        title={saved ? t("view.redefineTitle", { name: saved.name }) : t("view.new")}
        okText={common(saved ? "save" : "create")}
        request={{ isPending: saving.isPending || check.busy, error: saving.error ?? check.error }}
        fields={FIELDS}
        incomplete={!filled.input}
        onSubmit={() => filled.input && saving.mutate(filled.input)}
        onClose={onClose}
      >
        <div className={styles.scrolling}>
          {saved ? (
            <p className="quiet">{t("view.redefineHelp")}</p>
          ) : (
            <TextField
              autoFocus
              label={common("name")}
              error={fieldError(saving.error, "name")}
              value={draft.name}
              onChange={(name) => change({ name })}
            />
          )}
          <div className={styles.withButton}>
            <ChoiceField
              label={t("entity.title")}
              error={fieldError(saving.error, "entity")}
              loading={entities.isPending}
              choices={entities.data?.map(({ name }) => name)}
              value={entity?.name}
              onChange={(chosen) => change({ entity: chosen })}
            />
            <Button onClick={() => setAddingEntity(true)}>{t("entity.new")}</Button>
          </div>
          <DataFields value={draft.data} onChange={(data) => change({ data })} refusal={saving.error} />
          {reading.isReading && (
            <p role="status" className="quiet">
              {t("view.reading")}
            </p>
          )}
          <Refusal error={reading.error} />
          {reading.operation && <OperationFailure operation={reading.operation} />}
          {reading.columns && (
            <ColumnFields
              names={reading.columns.map(({ name }) => name)}
              {...{ draft, filled, change }}
              refusal={saving.error}
            />
          )}
          <SettingsFields
            value={draft.settings}
            onChange={(more) => change({ settings: { ...draft.settings, ...more } })}
            refusal={saving.error}
          />
        </div>
        {check.operation && <OperationFailure operation={check.operation} />}
      </FormDialog>
      {isAddingEntity && (
        <EntityDialog onMade={({ name }) => change({ entity: name })} onClose={() => setAddingEntity(false)} />
      )}
    </>
  );
}

interface ColumnProps {
  names: string[];
  draft: Draft;
  filled: ReturnType<typeof settled>;
  change: (more: Partial<Draft>) => void;
  refusal: unknown;
}

function ColumnFields({ names, draft, filled, change, refusal }: ColumnProps) {
  const t = useText();
  return (
    <>
      <div className={styles.two}>
        {filled.keys.map(({ name, column }) => (
          <ChoiceField
            key={name}
            label={t("columnOf", { name })}
            choices={names}
            value={column}
            onChange={(chosen) => change({ keyColumns: new Map(draft.keyColumns).set(name, chosen) })}
          />
        ))}
        <ChoiceField
          label={t("eventTime")}
          choices={names}
          value={filled.time}
          onChange={(timeColumn) => change({ timeColumn })}
        />
        <ChoiceField
          optional
          label={t("knownTime")}
          help={t("view.knownHelp")}
          choices={names}
          value={filled.known}
          onChange={(knownColumn) => change({ knownColumn })}
        />
        <ChoiceField
          label={t("zone")}
          help={t("zoneHelp")}
          error={fieldError(refusal, "timezone")}
          choices={ZONES}
          value={draft.timezone}
          onChange={(timezone = "UTC") => change({ timezone })}
        />
      </div>
      <fieldset className={styles.group}>
        <legend>{t("features")}</legend>
        <div className={styles.two}>
          {filled.candidates.map(({ name, type, isChosen }) => (
            <div key={name} className={styles.candidate}>
              <Checkbox
                checked={isChosen}
                onChange={({ target }) => change({ chosen: new Map(draft.chosen).set(name, target.checked) })}
              >
                {name}
              </Checkbox>
              <Select
                size="small"
                aria-label={t("typeOf", { name })}
                disabled={!isChosen}
                value={type}
                options={TYPES.map((value) => ({ value, label: t(`types.${value}`) }))}
                onChange={(chosen) => change({ types: new Map(draft.types).set(name, chosen) })}
              />
            </div>
          ))}
        </div>
      </fieldset>
    </>
  );
}
