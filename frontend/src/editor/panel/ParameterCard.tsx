import { DownOutlined, RightOutlined } from "@ant-design/icons";
import { Badge, Checkbox, Select } from "antd";
import { useState } from "react";
import { ArgumentField } from "@/templates/ArgumentField";
import { useFieldText } from "@/templates/fieldText";
import { ListEditor } from "@/templates/ListEditor";
import { ARGUMENT_TYPES } from "@/templates/spec";
import { severityOf } from "../canvas/TaskNode";
import { changeParameter, countUses, PARAMETER_NAME, removeParameter, renameParameter } from "../model/parameters";
import type { Argument } from "../model/types";
import { graphOf, useEditor, useEditorStore } from "../store";
import { Field, RemoveButton, TextField, useProblems } from "./Field";
import styles from "./panel.module.css";
import { usePanelText } from "./text";

/** What only one type has would be a hidden limit under another. */
const UNTYPED = { minimum: null, maximum: null, integer: false, choices: [], language: "" };

export function ParameterCard({ parameter, index, fresh }: { parameter: Argument; index: number; fresh: boolean }) {
  const t = usePanelText();
  const fields = useFieldText();
  const store = useEditorStore();
  const { edit, readOnly } = store.getState();
  const { name, type = "text" } = parameter;
  const at = `parameters.${index}`;
  const uses = useEditor((state) => countUses(graphOf(state), name));
  const sought = useEditor((state) => (state.sought?.field.startsWith(`${at}.`) ? state.sought : null));
  const severity = severityOf(useProblems((field) => field.startsWith(`${at}.`)));
  const [toggled, setToggled] = useState<{ open: boolean; despite: typeof sought }>({ open: fresh, despite: null });
  const open = toggled.open || (sought !== null && sought !== toggled.despite);

  const change = (part: Partial<Argument>, typing?: string) =>
    edit((graph) => changeParameter(graph, name, part), typing && `${at}.${typing}`);
  const text = (key: "label" | "help" | "minimum" | "maximum", empty: "" | null) => ({
    field: `${at}.${key}`,
    label: t(`parameter.${key}`),
    value: parameter[key] ?? "",
    onChange: (typed: string) => change({ [key]: typed || empty }, key),
  });
  function refuseName(typed: string) {
    if (!PARAMETER_NAME.test(typed)) return t("parameter.badName");
    const taken = graphOf(store.getState()).parameters.some((other) => other !== parameter && other.name === typed);
    return taken ? t("parameter.taken") : undefined;
  }

  return (
    <div className={styles.card}>
      <div className={styles.cardHeader}>
        <button type="button" aria-expanded={open} onClick={() => setToggled({ open: !open, despite: sought })}>
          {open ? <DownOutlined aria-hidden /> : <RightOutlined aria-hidden />}
          <code className="truncate">{name}</code>
          {severity && <Badge status={severity} />}
          <small>
            {fields(`types.${type}`)} · {uses ? t("parameter.uses", { count: uses }) : t("parameter.unused")}
          </small>
        </button>
        <RemoveButton label={t("remove", { name })} onClick={() => edit((graph) => removeParameter(graph, name))} />
      </div>
      {open && (
        <>
          <div className={styles.row}>
            <TextField
              field={`${at}.name`}
              label={t("parameter.name")}
              value={name}
              refuse={refuseName}
              onChange={(typed) => edit((graph) => renameParameter(graph, name, typed), `${at}.name`)}
            />
            <Field field={`${at}.type`} label={t("parameter.type")}>
              {({ id }) => (
                <Select
                  id={id}
                  className={styles.wide}
                  virtual={false}
                  options={ARGUMENT_TYPES.map((value) => ({ value, label: fields(`types.${value}`) }))}
                  value={type}
                  onChange={(chosen) => change({ ...UNTYPED, type: chosen })}
                />
              )}
            </Field>
          </div>
          {type === "choice" && (
            <Field field={`${at}.choices`} label={t("parameter.choices")}>
              {({ id, invalid }) => (
                <ListEditor
                  {...{ id, invalid }}
                  label={t("parameter.choices")}
                  disabled={readOnly}
                  items={parameter.choices ?? []}
                  onChange={(choices) => change({ choices }, "choices")}
                />
              )}
            </Field>
          )}
          <Field field={`${at}.default`} label={t("parameter.default")}>
            {({ id, invalid }) => (
              <ArgumentField
                {...{ id, invalid }}
                argument={{ ...parameter, label: t("parameter.default"), default: null, required: false }}
                disabled={readOnly}
                value={parameter.default ?? undefined}
                onChange={(typed) => change({ default: typed ?? null }, "default")}
              />
            )}
          </Field>
          {type === "number" && (
            <div className={styles.row}>
              <TextField {...text("minimum", null)} />
              <TextField {...text("maximum", null)} />
            </div>
          )}
          <TextField {...text("label", "")} placeholder={name} />
          <TextField {...text("help", "")} />
          <div>
            {(type === "number" ? (["required", "integer"] as const) : (["required"] as const)).map((key) => (
              <Checkbox key={key} checked={parameter[key]} onChange={({ target }) => change({ [key]: target.checked })}>
                {t(`parameter.${key}`)}
              </Checkbox>
            ))}
          </div>
        </>
      )}
    </div>
  );
}
