import { PlusOutlined } from "@ant-design/icons";
import { Button, Select } from "antd";
import type { ReactNode } from "react";
import { ExactText } from "../ExactText";
import { FieldError } from "../Field";
import type { Cond, Part } from "../spec";
import { RowButtons } from "./controls";
import { moved, type Draft } from "./draft";
import { useEditing, useError, type Path } from "./editing";
import styles from "./form.module.css";
import { useFormText } from "./text";

const FORMS = ["text", "inputValue", "inputPath", "outputPath", "concat", "if"] as const;
type Form = (typeof FORMS)[number];
type Reference = "inputValue" | "inputPath" | "outputPath";

function formOf(part: Part): Form {
  return typeof part === "string" ? "text" : (Object.keys(part)[0] as Form);
}

/** A part that turns into a join or a condition stays inside it. */
function turned(part: Part, form: Form): Part {
  const inner = part === "" ? [] : [part];
  if (form === "text") return "";
  if (form === "concat") return { concat: [...inner, ""] };
  if (form === "if") return { if: { cond: { isPresent: "" }, then: [part], else: [] } };
  return { [form]: "" } as Part;
}

function referable(draft: Draft, form: Reference, secretsToo: boolean) {
  const usable = draft.arguments.filter(({ type }) => secretsToo || type !== "secret");
  const fields = { inputValue: usable, inputPath: [...draft.inputs, ...usable], outputPath: draft.outputs }[form];
  return fields.filter(({ name }) => name).map(({ key, name }) => ({ value: key, label: name }));
}

interface PartProps {
  part: Part;
  path: Path;
  label: string;
  onChange: (part: Part) => void;
  buttons: ReactNode;
}

export function PartRow({ part, path, label, onChange, buttons }: PartProps) {
  const t = useFormText();
  const { draft, problems } = useEditing();
  const warning = problems.find((one) => one.severity === "warning" && String(one.path) === String(path));
  const form = formOf(part);
  const key = typeof part === "object" ? Object.values(part)[0] : undefined;
  const error = useError(path, { empty: key === "" || path.includes("") });
  const isWholeVariable = path[0] === "environment" && path.length === 2;

  function control() {
    if (typeof part === "string") {
      return (
        <ExactText className={styles.mono} label={label} invalid={Boolean(error)} value={part} onChange={onChange} />
      );
    }
    if ("concat" in part) return <span className={styles.hint}>{t("joinHint")}</span>;
    if ("if" in part) {
      const set = (cond: Cond) => onChange({ if: { ...part.if, cond } });
      return <Condition cond={part.if.cond} path={[...path, "if", "cond"]} label={label} onChange={set} />;
    }
    const options = referable(draft, form as Reference, isWholeVariable && form === "inputValue");
    return (
      <Select
        aria-label={label}
        virtual={false}
        options={options}
        placeholder={t("choose")}
        notFoundContent={t("nothingDeclared")}
        status={error ? "error" : undefined}
        value={options.find(({ value }) => value === key)?.value}
        onChange={(chosen) => onChange({ [form]: chosen } as Part)}
      />
    );
  }

  return (
    <div className={styles.part}>
      <div className={styles.partRow}>
        <Select<Form>
          aria-label={t("kindOf", { name: label })}
          variant="filled"
          virtual={false}
          popupMatchSelectWidth={false}
          options={FORMS.map((value) => ({ value, label: t(`forms.${value}`) }))}
          value={form}
          onChange={(next) => onChange(turned(part, next))}
        />
        {control()}
        {buttons}
      </div>
      <FieldError error={error} />
      {warning && <div className={styles.warning}>{`${warning.message} ${warning.fix}`}</div>}
      {typeof part === "object" && "concat" in part && (
        <div className={styles.nested}>
          <Parts
            parts={part.concat}
            path={[...path, "concat"]}
            label={label}
            onChange={(concat) => onChange({ concat })}
          />
        </div>
      )}
      {typeof part === "object" && "if" in part && <Branches {...{ part, path, label, onChange }} />}
    </div>
  );
}

function Branches({
  part,
  path,
  label,
  onChange,
}: Omit<PartProps, "buttons"> & { part: Extract<Part, { if: unknown }> }) {
  const t = useFormText();
  const { then = [], else: otherwise = [] } = part.if;
  const set = (changes: Partial<typeof part.if>) => onChange({ if: { ...part.if, ...changes } });
  return (
    <div className={styles.nested}>
      <Parts parts={then} path={[...path, "if", "then"]} label={label} onChange={(parts) => set({ then: parts })}>
        {!otherwise.length && (
          <Button type="link" size="small" onClick={() => set({ else: [""] })}>
            {t("addOtherwise")}
          </Button>
        )}
      </Parts>
      {otherwise.length > 0 && (
        <>
          <span className={styles.hint}>{t("otherwise")}</span>
          <Parts
            parts={otherwise}
            path={[...path, "if", "else"]}
            label={`${label} ${t("otherwise")}`}
            onChange={(parts) => set({ else: parts })}
          />
        </>
      )}
    </div>
  );
}

function Condition({
  cond,
  path,
  label,
  onChange,
}: {
  cond: Cond;
  path: Path;
  label: string;
  onChange: (cond: Cond) => void;
}) {
  const t = useFormText();
  const { draft } = useEditing();
  const option = (each: Cond, text: string) => ({ value: JSON.stringify(each), label: text });
  const options = [
    ...draft.arguments
      .filter(({ type }) => type === "boolean")
      .map(({ key, name }) => option({ inputValue: key }, t("isOn", { name }))),
    ...[...draft.arguments, ...draft.inputs].map(({ key, name }) => option({ isPresent: key }, t("isGiven", { name }))),
    ...(typeof cond === "boolean" ? [option(cond, t(cond ? "always" : "never"))] : []),
  ];
  const value = options.find((each) => each.value === JSON.stringify(cond))?.value;
  const error = useError(path, { empty: !value });
  return (
    <div className={styles.part}>
      <Select
        {...{ options, value }}
        aria-label={label}
        virtual={false}
        placeholder={t("choose")}
        notFoundContent={t("nothingDeclared")}
        status={error ? "error" : undefined}
        onChange={(chosen) => onChange(JSON.parse(chosen) as Cond)}
      />
      <FieldError error={error} />
    </div>
  );
}

interface PartsProps {
  parts: Part[];
  path: Path;
  /** Each row is named by this and its number. */
  label: string;
  onChange: (parts: Part[]) => void;
  /** Beside the button that adds a part. */
  children?: ReactNode;
}

export function Parts({ parts, path, label, onChange, children }: PartsProps) {
  const t = useFormText();
  return (
    <div className={styles.parts}>
      {parts.map((part, at) => {
        const name = `${label}${path.length > 1 ? "." : " "}${at + 1}`;
        const buttons = (
          <RowButtons
            {...{ name, at, count: parts.length }}
            onMove={(to) => onChange(moved(parts, at, to))}
            onRemove={() => onChange(parts.toSpliced(at, 1))}
          />
        );
        const set = (next: Part) => onChange(parts.with(at, next));
        return <PartRow key={at} {...{ part, buttons }} label={name} path={[...path, at]} onChange={set} />;
      })}
      <div>
        <Button type="link" size="small" icon={<PlusOutlined aria-hidden />} onClick={() => onChange([...parts, ""])}>
          {t("addPart")}
        </Button>
        {children}
      </div>
    </div>
  );
}
