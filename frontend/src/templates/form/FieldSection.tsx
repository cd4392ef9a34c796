import { PlusOutlined, RightOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useState, type ReactNode } from "react";
import { Section } from "@/ui/Page";
import shared from "../templates.module.css";
import { RowButtons, TextField } from "./controls";
import { flagOf, keysIn, moved, newKey, withFieldPassed, withoutField, type Draft, type FieldList } from "./draft";
import { isWithin, useEditing } from "./editing";
import styles from "./form.module.css";
import { useFormText } from "./text";

type FieldOf<List extends FieldList> = Draft[List][number];
export interface DetailsProps<List extends FieldList> {
  field: FieldOf<List>;
  at: number;
  set: (changes: Partial<FieldOf<List>>) => void;
}

interface FieldSectionProps<List extends FieldList> {
  list: List;
  /** The field's type, in a word. */
  kindOf: (field: FieldOf<List>) => string;
  /** The controls that follow the name and the label. */
  Details: (props: DetailsProps<List>) => ReactNode;
}

/** The arguments, the inputs or the outputs, as cards that fold. */
export function FieldSection<List extends FieldList>({ list, kindOf, Details }: FieldSectionProps<List>) {
  const t = useFormText();
  const { draft, change, problems, attempted } = useEditing();
  const [openKey, setOpenKey] = useState<string>();
  const fields: FieldOf<List>[] = draft[list];
  const name: FieldList = list;
  const passed = new Set([...draft.command, ...draft.environment.map(({ part }) => part)].flatMap(keysIn));

  function add() {
    const key = newKey();
    change({ [list]: [...fields, { key, name: "" }] });
    setOpenKey(key);
  }

  const adding = (
    <Button size="small" icon={<PlusOutlined aria-hidden />} onClick={add}>
      {t(`${name}.add`)}
    </Button>
  );
  return (
    <Section title={t(`${name}.title`)} actions={adding}>
      {!fields.length && <p className={shared.note}>{t(`${name}.about`)}</p>}
      {fields.map((field, at) => {
        const open = field.key === openKey;
        const own = problems.filter((problem) => isWithin(problem, [list, at]));
        // The draft is asked too, so that the offer goes at once and cannot be taken twice.
        const unpassed = !passed.has(field.key) && own.find(({ path }) => path.length === 2);
        const hidden = open || (!attempted && !field.name) ? [] : own.filter(({ path }) => path.length > 2);
        const shownName = field.name || t("unnamed");
        const set = (changes: Partial<FieldOf<List>>) => change({ [list]: fields.with(at, { ...field, ...changes }) });
        const setText = (key: "name" | "label" | "help") => (text: string) =>
          set({ [key]: text } as Partial<FieldOf<List>>);
        const isSecret = "type" in field && field.type === "secret";
        return (
          <div key={field.key} role="group" aria-label={`${t(`${name}.one`)} ${at + 1}`} className={styles.card}>
            <div className={styles.cardHeader}>
              <button type="button" aria-expanded={open} onClick={() => setOpenKey(open ? undefined : field.key)}>
                <RightOutlined aria-hidden rotate={open ? 90 : 0} />
                <code className="truncate">{shownName}</code>
                <span className={shared.badge}>{kindOf(field)}</span>
                <span className="quiet truncate">{field.label}</span>
              </button>
              <RowButtons
                {...{ at, name: shownName, count: fields.length }}
                onMove={(to) => change({ [list]: moved(fields, at, to) })}
                onRemove={() => change(withoutField(draft, list, at))}
              />
            </div>
            {open && (
              <div className={`${styles.cardBody} ${styles.grid}`}>
                <TextField
                  mono
                  required
                  autoFocus={!field.name}
                  label={t("name")}
                  path={[list, at, "name"]}
                  value={field.name}
                  onChange={setText("name")}
                />
                <TextField
                  label={t("label")}
                  path={[list, at, "label"]}
                  placeholder={field.name}
                  value={field.label}
                  onChange={setText("label")}
                />
                <Details {...{ field, at, set }} />
                <TextField
                  lines
                  wide
                  label={t("help")}
                  path={[list, at, "help"]}
                  value={field.help}
                  onChange={setText("help")}
                />
              </div>
            )}
            {hidden.map(({ message }, index) => (
              <div key={index} role="alert" className={styles.remark} data-severity="error">
                {message}
              </div>
            ))}
            {unpassed && (
              <div
                role={attempted && unpassed.severity === "error" ? "alert" : undefined}
                className={styles.remark}
                data-severity={attempted ? unpassed.severity : "warning"}
              >
                <span>{t(list === "outputs" ? "notWritten" : "notPassed")}</span>
                <Button size="small" onClick={() => change(withFieldPassed(draft, list, at))}>
                  {isSecret ? t("passAsVariable") : t("passAs", { flag: flagOf(field.name) })}
                </Button>
              </div>
            )}
          </div>
        );
      })}
    </Section>
  );
}
