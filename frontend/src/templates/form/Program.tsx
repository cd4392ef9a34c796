import { PlusOutlined } from "@ant-design/icons";
import { Button, Checkbox, Input, Select, Space } from "antd";
import { useId, useState } from "react";
import { ImageInput } from "@/images/ImageInput";
import { Section } from "@/ui/Page";
import { splitWords } from "../commands";
import { Field, FieldError } from "../Field";
import shared from "../templates.module.css";
import { useText } from "../text";
import { RowButtons, TextField } from "./controls";
import { newKey, type Variable } from "./draft";
import { useEditing, useError } from "./editing";
import styles from "./form.module.css";
import { PartRow, Parts } from "./Parts";
import { useFormText } from "./text";

const EXAMPLES = { cpu: "500m", memory: "2Gi", gpu: "1" };

/** The image, the command and what a task requests. */
export function Program() {
  const [t, words] = [useFormText(), useText()];
  const { draft, change } = useEditing();
  const error = useError(["command"], { empty: draft.command.every((part) => part === "") });
  return (
    <Section title={t("program")}>
      <div className={`${styles.body} ${styles.grid}`}>
        <Image />
        <Field wide required label={words("command")} help={t("commandHelp")} error={error}>
          {draft.command.length ? (
            <Parts
              parts={draft.command}
              path={["command"]}
              label={t("part")}
              onChange={(command) => change({ command })}
            />
          ) : (
            <CommandLine invalid={Boolean(error)} />
          )}
        </Field>
        <Checkbox
          className={styles.wide}
          checked={draft.use_entrypoint}
          onChange={(event) => change({ use_entrypoint: event.target.checked })}
        >
          {t("useEntrypoint")}
        </Checkbox>
        {(["cpu", "memory", "gpu"] as const).map((name) => (
          <TextField
            key={name}
            label={t(name)}
            path={["resources", name]}
            placeholder={t("example", { example: EXAMPLES[name] })}
            value={draft.resources?.[name]}
            onChange={(amount) => change({ resources: { ...draft.resources, [name]: amount.trim() || null } })}
          />
        ))}
      </div>
    </Section>
  );
}

function Image() {
  const [t, words] = [useFormText(), useText()];
  const id = useId();
  const { draft, change } = useEditing();
  const { image = "" } = draft;
  const error = useError(["image"], { empty: !image });
  const status = error ? "error" : undefined;
  const texts = draft.arguments.filter(({ name, type = "text" }) => name && (type === "text" || type === "choice"));
  const options = [
    { key: "", label: t("fixedImage") },
    ...texts.map(({ key, name }) => ({ key, label: t("imageFrom", { name }) })),
  ];
  return (
    <Field wide required id={id} label={words("image")} help={t("imageHelp")} error={error}>
      <Space.Compact>
        {typeof image === "string" && (
          <ImageInput id={id} invalid={Boolean(error)} value={image} onChange={(image) => change({ image })} />
        )}
        {(texts.length > 0 || typeof image !== "string") && (
          <Select
            aria-label={t("imageSource")}
            status={status}
            popupMatchSelectWidth={false}
            options={options.map(({ key, label }) => ({ value: key, label }))}
            value={typeof image === "string" ? "" : image.inputValue}
            onChange={(key) => change({ image: key ? { inputValue: key } : "" })}
          />
        )}
      </Space.Compact>
    </Field>
  );
}

/** The quick way to a first command: type it as in a terminal. */
function CommandLine({ invalid }: { invalid: boolean }) {
  const [t, words] = [useFormText(), useText()];
  const { change } = useEditing();
  const [line, setLine] = useState("");
  const [unclosed, setUnclosed] = useState(false);

  function take() {
    const command = splitWords(line);
    setUnclosed(!command);
    // Pipes, redirections and variables mean something only to a shell.
    const needsShell = /[|&;<>`$]/.test(line.replace(/'[^']*'|"[^"$`]*"/g, ""));
    if (command?.length) change({ command: needsShell ? ["sh", "-c", line, "sh"] : command });
  }

  return (
    <>
      <Input
        aria-label={words("command")}
        className={styles.mono}
        spellCheck={false}
        placeholder="python /workspaces/shared/train.py"
        status={invalid || unclosed ? "error" : undefined}
        value={line}
        onChange={(event) => setLine(event.target.value)}
        onPressEnter={take}
        onBlur={take}
      />
      <FieldError error={unclosed ? t("unclosedQuote") : undefined} />
    </>
  );
}

export function Environment() {
  const t = useFormText();
  const { draft, change } = useEditing();
  const variables = draft.environment;
  const add = () => change({ environment: [...variables, { key: newKey(), name: "", part: "" }] });
  const adding = (
    <Button size="small" icon={<PlusOutlined aria-hidden />} onClick={add}>
      {t("addVariable")}
    </Button>
  );
  return (
    <Section title={t("environment")} actions={adding}>
      {variables.length ? (
        <div className={`${styles.body} ${styles.parts}`}>
          {variables.map((variable, at) => {
            const set = (changes: Partial<Variable>) =>
              change({ environment: variables.with(at, { ...variable, ...changes }) });
            const name = variable.name || t("variable", { number: at + 1 });
            const remove = () => change({ environment: variables.toSpliced(at, 1) });
            return (
              <div key={variable.key} className={styles.variable}>
                <Input
                  aria-label={t("variableName", { number: at + 1 })}
                  autoFocus={!variable.name}
                  className={styles.mono}
                  placeholder="NAME"
                  spellCheck={false}
                  value={variable.name}
                  onChange={(event) => set({ name: event.target.value })}
                />
                <PartRow
                  part={variable.part}
                  path={["environment", variable.name]}
                  label={name}
                  buttons={<RowButtons {...{ name, at, count: variables.length }} onRemove={remove} />}
                  onChange={(part) => set({ part })}
                />
              </div>
            );
          })}
        </div>
      ) : (
        <p className={shared.note}>{t("environmentAbout")}</p>
      )}
    </Section>
  );
}
