import { Form, Select } from "antd";
import { ListEditor } from "@/templates/ListEditor";
import { FormField } from "@/ui/FormField";
import { More } from "@/ui/More";
import { TextField } from "@/ui/TextField";
import { useText } from "../text";
import type { Editing } from "./checking";
import { AddButton, Cell, Part, RemoveButton, RowError } from "./controls";
import { newObjective, type Draft, type ObjectiveRow } from "./draft";
import styles from "./form.module.css";
import { useFormText } from "./text";

export function ObjectiveFields(editing: Editing) {
  const [t, words] = [useFormText(), useText()];
  const { draft, change, errorAt } = editing;
  const { objectives } = draft;
  const add = (
    <AddButton onClick={() => change({ objectives: [...objectives, newObjective()] })}>{t("objective.add")}</AddButton>
  );
  return (
    <Part title={t("objective.title")} actions={add}>
      <div className={styles.rows}>
        <div aria-hidden className={`${styles.objective} ${styles.headings}`}>
          {(["metric", "direction", "strategy", "goal"] as const).map((field) => (
            <span key={field}>{t(`objective.${field}`)}</span>
          ))}
        </div>
        {objectives.map((row, at) => {
          const edit = (changes: Partial<ObjectiveRow>) =>
            change({ objectives: objectives.with(at, { ...row, ...changes }) });
          const bound = (field: "metric" | "goal") => ({
            label: t(`objective.${field}`),
            value: row[field],
            error: errorAt("objectives", at, field),
            onChange: (text: string) => edit({ [field]: text }),
          });
          const label = t("objective.row", { number: at + 1 });
          return (
            <div key={row.key} role="group" aria-label={label} className={styles.objective}>
              <Cell {...bound("metric")} autoFocus={at > 0 && !row.metric} placeholder={at ? undefined : "loss"} />
              <Select
                aria-label={t("objective.direction")}
                value={row.direction}
                onChange={(direction) => edit({ direction })}
                options={(["minimize", "maximize"] as const).map((value) => ({
                  value,
                  label: words(`direction.${value}`),
                }))}
              />
              <Select
                aria-label={t("objective.strategy")}
                value={row.strategy}
                onChange={(strategy) => edit({ strategy })}
                options={(["latest", "min", "max"] as const).map((value) => ({
                  value,
                  label: t(`objective.strategies.${value}`),
                }))}
              />
              <Cell {...bound("goal")} placeholder={t("none")} />
              <RemoveButton
                name={row.metric || label}
                disabled={objectives.length === 1}
                onClick={() => change({ objectives: objectives.toSpliced(at, 1) })}
              />
              <RowError error={errorAt("objectives", at)} />
            </div>
          );
        })}
      </div>
      <MetricFields {...editing} />
    </Part>
  );
}

function MetricFields({ draft: { metrics }, change, errorAt }: Editing) {
  const t = useFormText();
  const edit = (changes: Partial<Draft["metrics"]>) => change({ metrics: { ...metrics, ...changes } });
  const place = metrics.source === "file" ? "path" : metrics.source === "output" ? "output" : undefined;
  const filterError = errorAt("metrics", "filters");
  const isUnusual = metrics.format !== "text" || metrics.filters.length + metrics.additional.length > 0;
  return (
    <>
      <div className={styles.two}>
        <FormField
          label={t("metrics.source")}
          error={errorAt("metrics", "source")}
          help={!place && t("metrics.logHelp")}
        >
          <Select
            value={metrics.source}
            onChange={(source) => edit({ source })}
            options={(["log", "file", "output"] as const).map((value) => ({
              value,
              label: t(`metrics.sources.${value}`),
            }))}
          />
        </FormField>
        {place && (
          <TextField
            label={t(`metrics.${place}`)}
            error={errorAt("metrics", place)}
            value={metrics[place]}
            onChange={(text) => edit({ [place]: text })}
          />
        )}
      </div>
      <More title={t("metrics.more")} wanted={isUnusual}>
        <div className={styles.two}>
          <FormField label={t("metrics.format")} error={errorAt("metrics", "format")}>
            <Select
              value={metrics.format}
              onChange={(format) => edit({ format })}
              options={(["text", "json"] as const).map((value) => ({ value, label: t(`metrics.formats.${value}`) }))}
            />
          </FormField>
          <FormField label={t("metrics.additional")} error={errorAt("metrics", "additional")}>
            <Select
              mode="tags"
              open={false}
              suffixIcon={null}
              tokenSeparators={[","]}
              value={metrics.additional}
              onChange={(additional) => edit({ additional })}
            />
          </FormField>
        </div>
        {metrics.format === "text" && (
          <Form.Item
            label={t("metrics.filters")}
            validateStatus={filterError && "error"}
            help={filterError}
            extra={t("metrics.filtersHelp")}
          >
            <ListEditor
              label={t("metrics.filters")}
              invalid={Boolean(filterError)}
              items={metrics.filters}
              onChange={(filters) => edit({ filters })}
            />
          </Form.Item>
        )}
      </More>
    </>
  );
}
