import { Checkbox, Select } from "antd";
import { useId } from "react";
import { ArgumentField } from "../ArgumentField";
import { Field } from "../Field";
import { ListEditor } from "../ListEditor";
import { ARGUMENT_TYPES, type Argument, type ArgumentType } from "../spec";
import { useFieldText } from "../fieldText";
import { useText } from "../text";
import { problemWith } from "../values";
import { TextField } from "./controls";
import { useEditing, useError } from "./editing";
import type { DetailsProps } from "./FieldSection";
import styles from "./form.module.css";
import { useFormText } from "./text";

const LANGUAGES = ["python", "shell", "json", "yaml"];

/** What belonged to the former type goes. The default stays if it still fits. */
function retyped(argument: Argument, type: ArgumentType): Partial<Argument> {
  const bare = { type, minimum: null, maximum: null, integer: false, choices: [], language: "" };
  const fits = argument.default != null && !problemWith({ ...argument, ...bare }, argument.default);
  return { ...bare, default: fits ? argument.default : type === "boolean" ? "false" : null };
}

export function ArgumentDetails({ field, at, set }: DetailsProps<"arguments">) {
  const [t, words, fields] = [useFormText(), useText(), useFieldText()];
  const id = useId();
  const { draft } = useEditing();
  const path = (key: string) => ["arguments", at, key];
  const typeError = useError(path("type"));
  const defaultError = useError(path("default"));
  const choicesError = useError(path("choices"), { deep: true, empty: !field.choices?.at(-1) });
  const groups = new Set(draft.arguments.flatMap(({ group }) => group || []));
  const isLong = field.type === "code" || field.type === "json" || field.type === "list" || field.type === "path";
  return (
    <>
      <Field id={`${id}-type`} label={t("type")} error={typeError}>
        <Select<ArgumentType>
          id={`${id}-type`}
          virtual={false}
          listHeight={320}
          options={ARGUMENT_TYPES.map((value) => ({ value, label: fields(`types.${value}`) }))}
          value={field.type ?? "text"}
          onChange={(type) => set(retyped(field, type))}
        />
      </Field>
      {field.type === "number" && (
        <>
          {(["minimum", "maximum"] as const).map((bound) => (
            <TextField
              key={bound}
              label={t(bound)}
              path={path(bound)}
              value={field[bound]}
              onChange={(text) => set({ [bound]: text.trim() || null })}
            />
          ))}
          <Checkbox
            className={styles.beside}
            checked={field.integer}
            onChange={(event) => set({ integer: event.target.checked })}
          >
            {t("wholeOnly")}
          </Checkbox>
        </>
      )}
      {field.type === "choice" && (
        <Field wide label={t("choices")} error={choicesError}>
          <ListEditor label={t("choices")} items={field.choices ?? []} onChange={(choices) => set({ choices })} />
        </Field>
      )}
      <Field id={`${id}-default`} wide={isLong} label={words("default")} error={defaultError}>
        <ArgumentField
          id={`${id}-default`}
          argument={{ ...field, label: words("default"), default: null, required: false }}
          invalid={Boolean(defaultError)}
          value={field.default ?? undefined}
          onChange={(value) => set({ default: value ?? null })}
        />
      </Field>
      {field.type === "code" && (
        <TextField
          label={t("language")}
          path={path("language")}
          suggestions={LANGUAGES}
          value={field.language}
          onChange={(language) => set({ language })}
        />
      )}
      <TextField
        label={t("group")}
        path={path("group")}
        suggestions={[...groups]}
        value={field.group}
        onChange={(group) => set({ group })}
      />
      <Checkbox
        className={styles.beside}
        checked={field.required}
        onChange={(event) => set({ required: event.target.checked })}
      >
        {words("required")}
      </Checkbox>
    </>
  );
}

export function InputDetails({ field, set }: DetailsProps<"inputs">) {
  return (
    <Checkbox
      className={styles.beside}
      checked={!field.optional}
      onChange={(event) => set({ optional: !event.target.checked })}
    >
      {useText()("required")}
    </Checkbox>
  );
}

export function OutputDetails({ field, at, set }: DetailsProps<"outputs">) {
  const t = useFormText();
  const id = useId();
  return (
    <>
      <Field id={id} label={t("type")} error={useError(["outputs", at, "kind"])}>
        <Select
          id={id}
          virtual={false}
          options={(["file", "value"] as const).map((value) => ({ value, label: t(`outputKinds.${value}`) }))}
          value={field.kind ?? "file"}
          onChange={(kind) => set({ kind })}
        />
      </Field>
      <TextField
        mono
        wide
        label={t("fixedPath")}
        help={t("fixedPathHelp")}
        path={["outputs", at, "path"]}
        value={field.path}
        onChange={(path) => set({ path: path || null })}
      />
    </>
  );
}
