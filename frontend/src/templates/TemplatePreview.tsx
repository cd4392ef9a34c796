import { Button } from "antd";
import { useId, useState } from "react";
import { Section } from "@/ui/Page";
import { ArgumentField } from "./ArgumentField";
import { CommandPreview } from "./CommandPreview";
import type { Values } from "./commands";
import { Field } from "./Field";
import { useLocalizedSpec } from "./localizing";
import { byGroup, type TemplateSpec } from "./spec";
import styles from "./templates.module.css";
import { useText } from "./text";
import { problemWith } from "./values";

/** The form that a spec generates, and the command that follows from what is typed into it. Nothing is saved. */
export function TemplatePreview({ spec }: { spec: TemplateSpec }) {
  const t = useText();
  const id = useId();
  const [values, setValues] = useState<Values>(new Map());
  const groups = byGroup(useLocalizedSpec(spec).arguments ?? []);
  const reset = values.size > 0 && (
    <Button size="small" type="text" onClick={() => setValues(new Map())}>
      {t("resetPreview")}
    </Button>
  );
  return (
    <>
      <Section title={t("formPreview")} actions={reset}>
        <div className={styles.preview} role="group" aria-label={t("formPreview")}>
          {!groups.length && <span className="quiet">{t("noArguments")}</span>}
          {groups.map(([group, members], groupAt) => (
            <div key={group} className={styles.group}>
              {group && <h3>{group}</h3>}
              {members.map((argument, at) => {
                const value = values.get(argument.name);
                const error = values.has(argument.name) ? problemWith(argument, value) : undefined;
                const { label, help, required } = argument;
                return (
                  <Field key={at} id={`${id}-${groupAt}-${at}`} {...{ label, help, required, error }}>
                    <ArgumentField
                      {...{ argument, value }}
                      id={`${id}-${groupAt}-${at}`}
                      invalid={error !== undefined}
                      onChange={(next) => setValues((before) => new Map(before).set(argument.name, next))}
                    />
                  </Field>
                );
              })}
            </div>
          ))}
        </div>
      </Section>
      <Section title={t("commandPreview")}>
        <CommandPreview spec={spec} values={values} />
      </Section>
    </>
  );
}
