import { Input, Segmented } from "antd";
import { useState } from "react";
import { useSources, useTables as useSourceTables } from "@/sources/queries";
import { fieldError, useErrorMessage } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import styles from "./features.module.css";
import { ChoiceField, useTables } from "./fields";
import type { Data } from "./queries";
import { useText } from "./text";

const KINDS = ["dataset", "table", "query"] as const;

interface DataProps {
  value: Data;
  onChange: (data: Data) => void;
  refusal: unknown;
}

/** Where a view's rows come from. */
export function DataFields(props: DataProps) {
  const [t, { value, onChange }] = [useText(), props];
  const [kind, setKind] = useState(KINDS.find((each) => value[each]) ?? "dataset");
  return (
    <>
      <Segmented
        block
        aria-label={t("data")}
        className={styles.choice}
        value={kind}
        options={KINDS.map((each) => ({ value: each, label: t(`view.from.${each}`) }))}
        onChange={(chosen) => {
          setKind(chosen);
          onChange(chosen === "dataset" ? {} : { source: value.source });
        }}
      />
      {kind === "dataset" ? <DatasetField {...props} /> : <SourceFields {...props} isQuery={kind === "query"} />}
    </>
  );
}

function DatasetField({ value, onChange, refusal }: DataProps) {
  const [t, tables] = [useText(), useTables()];
  return (
    <ChoiceField
      label={t("view.dataset")}
      help={t("view.datasetHelp")}
      error={fieldError(refusal, "dataset")}
      loading={tables.isPending}
      choices={tables.data?.items.flatMap(({ name, latest }) => (latest ? [`${name}@latest`, latest.reference] : []))}
      value={value.dataset ?? undefined}
      onChange={(dataset) => onChange({ dataset })}
    />
  );
}

function SourceFields({ isQuery, ...props }: DataProps & { isQuery: boolean }) {
  const [t, sources, { value, onChange, refusal }] = [useText(), useSources(), props];
  return (
    <>
      <ChoiceField
        label={t("view.source")}
        error={fieldError(refusal, "source")}
        loading={sources.isPending}
        choices={sources.data?.map(({ name }) => name)}
        value={value.source ?? undefined}
        onChange={(source) => onChange({ source, query: value.query })}
      />
      {isQuery ? (
        <FormField label={t("view.query")} help={t("view.queryHelp")} error={fieldError(refusal, "query")}>
          <Input.TextArea
            className="mono"
            spellCheck={false}
            autoSize={{ minRows: 3, maxRows: 10 }}
            defaultValue={value.query ?? ""}
            onBlur={({ target }) => onChange({ source: value.source, query: target.value })}
          />
        </FormField>
      ) : (
        value.source && <TableField {...props} source={value.source} />
      )}
    </>
  );
}

function TableField({ source, value, onChange }: DataProps & { source: string }) {
  const [t, describe] = [useText(), useErrorMessage()];
  const [search, setSearch] = useState("");
  const tables = useSourceTables(source, search);
  return (
    <ChoiceField
      label={t("view.table")}
      error={tables.error ? describe(tables.error) : undefined}
      loading={tables.isFetching}
      choices={tables.data?.items.map(({ reference }) => reference)}
      onSearch={search || tables.data?.is_complete === false ? setSearch : undefined}
      value={value.table ?? undefined}
      onChange={(table) => onChange({ source, table })}
    />
  );
}
