// What the forms of views, training sets and services share.
import { AutoComplete, Select } from "antd";
import { useDatasets } from "@/datasets/queries";
import { fieldError, useErrorMessage } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { SecondsInput } from "@/ui/SecondsInput";
import { useCommonText } from "@/ui/text";
import { TextField } from "@/ui/TextField";
import styles from "./features.module.css";
import { type Settings, useAllViews } from "./queries";
import { useText } from "./text";

const CRONS = { quarters: "*/15 * * * *", hourly: "0 * * * *", nightly: "0 2 * * *" };
export const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
export const SETTINGS_FIELDS = ["description", "ttl_seconds", "cron"];

interface FieldProps<Value> {
  label: string;
  help?: string;
  error?: string;
  value: Value;
  onChange: (value: Value) => void;
}

interface ChoiceProps extends FieldProps<string | undefined> {
  choices: readonly string[] | undefined;
  optional?: boolean;
  loading?: boolean;
  onSearch?: (typed: string) => void;
}

export function ChoiceField({ label, help, error, choices, optional, onSearch, ...select }: ChoiceProps) {
  return (
    <FormField {...{ label, help, error }}>
      <Select
        {...select}
        showSearch={{ onSearch }}
        allowClear={optional}
        options={choices?.map((value) => ({ value }))}
      />
    </FormField>
  );
}

export function useTables() {
  return useDatasets({ kind: "table", limit: 1000 });
}

/** Whole views, or single features, in the order in which they were chosen. */
export function FeaturesField({ label, help, error, ...select }: FieldProps<string[]>) {
  const [t, describe, views] = [useText(), useErrorMessage(), useAllViews()];
  const options = views.data?.flatMap(({ name, features }) => [
    { value: name, label: t("wholeView", { name }) },
    ...features.map((feature) => ({ value: `${name}:${feature.name}`, label: `${name}:${feature.name}` })),
  ]);
  return (
    <FormField label={label} help={help} error={views.error ? describe(views.error) : error}>
      <Select {...select} mode="multiple" allowClear maxTagCount={12} loading={views.isPending} options={options} />
    </FormField>
  );
}

interface SettingsProps {
  value: Settings;
  onChange: (change: Settings) => void;
  refusal: unknown;
}

export function SettingsFields({ value, onChange, refusal }: SettingsProps) {
  const [t, common] = [useText(), useCommonText()];
  const examples = (Object.keys(CRONS) as (keyof typeof CRONS)[]).map((name) => ({
    value: CRONS[name],
    label: t(`crons.${name}`),
  }));
  return (
    <>
      <div className={styles.two}>
        <FormField label={t("ttl")} help={t("view.ttlHelp")} error={fieldError(refusal, "ttl_seconds")}>
          <SecondsInput
            placeholder={t("forEver")}
            value={value.ttl_seconds ?? null}
            onChange={(seconds) => onChange({ ttl_seconds: seconds })}
          />
        </FormField>
        <FormField label={t("schedule")} help={t("view.cronHelp")} error={fieldError(refusal, "cron")}>
          <AutoComplete
            allowClear
            placeholder={t("byHand")}
            options={value.cron ? [] : examples}
            value={value.cron ?? ""}
            onChange={(cron?: string) => onChange({ cron: cron || null })}
          />
        </FormField>
      </div>
      <TextField
        label={common("description")}
        error={fieldError(refusal, "description")}
        value={value.description ?? ""}
        onChange={(description) => onChange({ description })}
      />
    </>
  );
}
