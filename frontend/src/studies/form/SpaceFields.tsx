import { Checkbox, Select } from "antd";
import { useCommonText } from "@/ui/text";
import type { Editing } from "./checking";
import { AddButton, Cell, Part, RemoveButton, RowError } from "./controls";
import { newParameter, type ParameterRow } from "./draft";
import styles from "./form.module.css";
import { useFormText } from "./text";

const TYPES = ["float", "int", "choice"] as const;
const RANGE = ["min", "max", "step"] as const;

export function SpaceFields({ draft: { parameters }, change, errorAt }: Editing) {
  const [t, common] = [useFormText(), useCommonText()];
  const add = (
    <AddButton onClick={() => change({ parameters: [...parameters, newParameter()] })}>{t("space.add")}</AddButton>
  );
  return (
    <Part title={t("space.title")} actions={add}>
      <div className={styles.rows}>
        <div aria-hidden className={`${styles.parameter} ${styles.headings}`}>
          <span>{common("name")}</span>
          <span>{t("space.type")}</span>
          {RANGE.map((field) => (
            <span key={field}>{t(`space.${field}`)}</span>
          ))}
        </div>
        {parameters.map((row, at) => {
          const edit = (changes: Partial<ParameterRow>) =>
            change({ parameters: parameters.with(at, { ...row, ...changes }) });
          const bound = (field: "name" | "values" | (typeof RANGE)[number]) => ({
            label: field === "name" ? common("name") : t(`space.${field}`),
            value: row[field],
            error: errorAt("parameters", row.name, field),
            onChange: (text: string) => edit({ [field]: text }),
          });
          const label = t("space.row", { number: at + 1 });
          return (
            <div key={row.key} role="group" aria-label={label} className={styles.parameter}>
              <Cell {...bound("name")} autoFocus={at > 0 && !row.name} placeholder={at ? undefined : "learning_rate"} />
              <Select
                aria-label={t("space.type")}
                value={row.type}
                onChange={(type) => edit({ type })}
                options={TYPES.map((value) => ({ value, label: t(`space.types.${value}`) }))}
              />
              {row.type === "choice" ? (
                <Cell {...bound("values")} className={styles.choices} placeholder={t("space.valuesExample")} />
              ) : (
                <>
                  <Cell {...bound("min")} />
                  <Cell {...bound("max")} />
                  <Cell {...bound("step")} placeholder={row.type === "int" ? "1" : t("none")} />
                  <Checkbox checked={row.log} onChange={({ target }) => edit({ log: target.checked })}>
                    {t("space.log")}
                  </Checkbox>
                </>
              )}
              <RemoveButton
                name={row.name || label}
                disabled={parameters.length === 1}
                onClick={() => change({ parameters: parameters.toSpliced(at, 1) })}
              />
              <RowError error={errorAt("parameters", row.name)} />
            </div>
          );
        })}
      </div>
    </Part>
  );
}
