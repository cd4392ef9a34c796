import { DeleteOutlined, PlusOutlined } from "@ant-design/icons";
import { Button, Input } from "antd";
import type { ReactNode } from "react";
import { CodeEditor } from "@/ui/CodeEditor";
import { Section } from "@/ui/Page";
import { Sentence } from "@/ui/Sentence";
import type { TextFieldProps } from "@/ui/TextField";
import type { Editing } from "./checking";
import { newPair, type Pair } from "./draft";
import styles from "./form.module.css";
import { useFormText } from "./text";

export function Part({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <Section title={title} actions={actions}>
      <div className={styles.body}>{children}</div>
    </Section>
  );
}

/** In a row, whose error stands below it. */
export function Cell({ label, error, onChange, className, ...input }: TextFieldProps) {
  return (
    <Input
      {...input}
      aria-label={label}
      aria-invalid={Boolean(error)}
      status={error ? "error" : undefined}
      className={`${styles.mono} ${className ?? ""}`}
      autoComplete="off"
      spellCheck={false}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

export function RowError({ error }: { error: string | undefined }) {
  return error ? (
    <div className={styles.error}>
      <Sentence text={error} />
    </div>
  ) : null;
}

export function AddButton({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <Button size="small" icon={<PlusOutlined aria-hidden />} onClick={onClick}>
      {children}
    </Button>
  );
}

export function RemoveButton({ name, onClick, disabled }: { name: string; onClick: () => void; disabled?: boolean }) {
  const label = useFormText()("remove", { name });
  return (
    <Button
      type="text"
      aria-label={label}
      title={label}
      icon={<DeleteOutlined aria-hidden />}
      {...{ onClick, disabled }}
    />
  );
}

const LANGUAGES = new Map(Object.entries({ py: "python", sh: "shell", json: "json", yaml: "yaml", yml: "yaml" }));

/** Names with their values: variables, arguments, or files with their texts. */
export function Pairs({ draft: { trial }, change, errorAt, list }: Editing & { list: "env" | "files" | "arguments" }) {
  const t = useFormText();
  const pairs = trial[list];
  const set = (changed: Pair[]) => change({ trial: { ...trial, [list]: changed } });
  return (
    <div role="group" aria-label={t(`${list}.title`)} className={styles.pairs}>
      <header>
        {t(`${list}.title`)}
        <AddButton onClick={() => set([...pairs, newPair()])}>{t(`${list}.add`)}</AddButton>
      </header>
      {pairs.map((pair, at) => {
        const { key, name, value } = pair;
        const [number, error] = [at + 1, errorAt("trial", list, name)];
        const edit = (changes: Partial<Pair>) => set(pairs.with(at, { ...pair, ...changes }));
        const content = { label: t(`${list}.value`, { number }), value, onChange: (value: string) => edit({ value }) };
        return (
          <div key={key} className={styles.pair}>
            <Cell
              autoFocus={!name}
              label={t(`${list}.name`, { number })}
              placeholder={t(`${list}.example`)}
              error={error}
              value={name}
              onChange={(name) => edit({ name })}
            />
            {list === "files" ? (
              <span />
            ) : (
              <Input.TextArea
                aria-label={content.label}
                autoSize={{ maxRows: 6 }}
                spellCheck={false}
                className={styles.mono}
                value={value}
                onChange={({ target }) => edit({ value: target.value })}
              />
            )}
            <RemoveButton name={name || t(`${list}.name`, { number })} onClick={() => set(pairs.toSpliced(at, 1))} />
            {list === "files" && (
              <div className={styles.wide}>
                <CodeEditor
                  {...content}
                  language={LANGUAGES.get(name.split(".").at(-1) ?? "")}
                  minLines={4}
                  maxHeight={320}
                />
              </div>
            )}
            <RowError error={error} />
          </div>
        );
      })}
    </div>
  );
}
