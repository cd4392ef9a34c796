import { TableOutlined } from "@ant-design/icons";
import { Button, Checkbox } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { useProject } from "@/app/session";
import { addressOf } from "@/lineage/queries";
import { OperationFailure, OperationProgress } from "@/operations/OperationStatus";
import { useOperation } from "@/operations/queries";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import { firstTime, presentAmong } from "./draft";
import styles from "./features.module.css";
import { ChoiceField, FeaturesField, useTables, ZONES } from "./fields";
import { useAllViews, useStartTrainingSet } from "./queries";
import { useText } from "./text";

export function TrainingSetButton({ view }: { view?: string }) {
  const [t, needsRole] = [useText(), useNeedsRole()];
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={<TableOutlined aria-hidden />} onClick={() => setOpen(true)} {...needsRole}>
        {t("training.title")}
      </Button>
      {isOpen && <TrainingSetDialog first={view ? [view] : []} onClose={() => setOpen(false)} />}
    </>
  );
}

function TrainingSetDialog({ first, onClose }: { first: string[]; onClose: () => void }) {
  const [t, common, project, navigate] = [useText(), useCommonText(), useProject().name, useNavigate()];
  const [tables, views, starting] = [useTables(), useAllViews(), useStartTrainingSet()];
  const [name, setName] = useState("");
  const [rows, setRows] = useState<string>();
  const [features, setFeatures] = useState(first);
  const [chosenTime, setTime] = useState<string>();
  const [chosenZone, setZone] = useState<string>();
  const [chosenKeys, setKeys] = useState(new Map<string, string | undefined>());
  const [hasFullNames, setFullNames] = useState(false);
  const { operation, error, busy, cancel } = useOperation(project, starting.data?.id, {
    onSucceeded: ({ dataset }) => void navigate(addressOf(project, { kind: "dataset", name: dataset as string })),
  });

  const versions = tables.data?.items.flatMap(({ latest }) => latest ?? []);
  const columns = versions?.find(({ reference }) => reference === rows)?.columns ?? [];
  const names = columns.map((column) => column.name);
  const time = presentAmong(columns, chosenTime) ?? firstTime(columns);
  const used = views.data?.filter((view) => features.some((each) => each.split(":")[0] === view.name)) ?? [];
  const keys = [...new Set(used.flatMap((view) => view.keys.map((key) => key.name)))].map(
    (key) => [key, presentAmong(columns, chosenKeys.get(key) ?? key) ?? ""] as const,
  );
  const zones = [...new Set(used.map((view) => view.timezone))];
  const timezone = chosenZone ?? (zones.length === 1 ? zones[0] : undefined);
  const isWhole = name.trim() && features.length && keys.every(([, column]) => column);
  const order = { name: name.trim(), features, timezone, full_names: hasFullNames };
  return (
    <FormDialog
      width={600}
      title={t("training.title")}
      okText={common("create")}
      request={{ isPending: starting.isPending || busy, error: starting.error ?? error }}
      fields={["name", "rows", "features", "time_column", "timezone"]}
      incomplete={!(isWhole && time)}
      onSubmit={() =>
        rows && time && starting.mutate({ ...order, rows, time_column: time, key_columns: Object.fromEntries(keys) })
      }
      onClose={onClose}
    >
      <TextField
        autoFocus
        label={t("training.name")}
        error={fieldError(starting.error, "name")}
        value={name}
        onChange={setName}
      />
      <ChoiceField
        label={t("training.rows")}
        help={t("training.rowsHelp")}
        error={fieldError(starting.error, "rows")}
        loading={tables.isPending}
        choices={versions?.map(({ reference }) => reference)}
        value={rows}
        onChange={setRows}
      />
      <FeaturesField
        label={t("features")}
        error={fieldError(starting.error, "features")}
        value={features}
        onChange={setFeatures}
      />
      {rows && (
        <div className={styles.two}>
          <ChoiceField
            label={t("training.time")}
            error={fieldError(starting.error, "time_column")}
            choices={names}
            value={time}
            onChange={setTime}
          />
          <ChoiceField
            label={t("zone")}
            error={fieldError(starting.error, "timezone")}
            choices={ZONES}
            value={timezone}
            onChange={setZone}
          />
          {keys.map(([key, column]) => (
            <ChoiceField
              key={key}
              label={t("columnOf", { name: key })}
              choices={names}
              value={column || undefined}
              onChange={(chosen) => setKeys(new Map(chosenKeys).set(key, chosen))}
            />
          ))}
        </div>
      )}
      <Checkbox
        className={styles.choice}
        checked={hasFullNames}
        onChange={({ target }) => setFullNames(target.checked)}
      >
        {t("training.fullNames")}
      </Checkbox>
      {operation &&
        (busy ? (
          <OperationProgress operation={operation} onCancel={cancel} />
        ) : (
          <OperationFailure operation={operation} />
        ))}
    </FormDialog>
  );
}
