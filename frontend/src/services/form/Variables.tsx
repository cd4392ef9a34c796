import { DeleteOutlined, PlusOutlined } from "@ant-design/icons";
import { Button, Input } from "antd";
import { fieldError } from "@/ui/errors";
import { type Editing, repeatedVariable, type SpecDraft } from "./draft";
import styles from "./form.module.css";
import { useFormText } from "./text";

export function Variables({ value: draft, onChange, refusal }: Editing<SpecDraft>) {
  const t = useFormText();
  const { environment } = draft;
  const set = (changed: SpecDraft["environment"]) => onChange({ ...draft, environment: changed });
  const repeated = repeatedVariable(draft);
  const error = repeated ? t("variables.repeated", { name: repeated }) : fieldError(refusal, "environment");
  return (
    <div role="group" aria-label={t("variables.title")} className={styles.variables}>
      <header>
        {t("variables.title")}
        <Button size="small" icon={<PlusOutlined aria-hidden />} onClick={() => set([...environment, ["", ""]])}>
          {t("variables.add")}
        </Button>
      </header>
      {environment.map(([name, value], at) => (
        <div key={at}>
          <Input
            autoFocus={!name}
            aria-label={t("variables.name", { number: at + 1 })}
            className={styles.mono}
            spellCheck={false}
            value={name}
            onChange={({ target }) => set(environment.with(at, [target.value, value]))}
          />
          <Input.TextArea
            aria-label={t("variables.value", { number: at + 1 })}
            className={styles.mono}
            autoSize={{ maxRows: 4 }}
            spellCheck={false}
            value={value}
            onChange={({ target }) => set(environment.with(at, [name, target.value]))}
          />
          <Button
            type="text"
            aria-label={t("variables.remove", { number: at + 1 })}
            icon={<DeleteOutlined aria-hidden />}
            onClick={() => set(environment.toSpliced(at, 1))}
          />
        </div>
      ))}
      {error && <p role="alert">{error}</p>}
    </div>
  );
}
