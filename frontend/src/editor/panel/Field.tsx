import { CloseOutlined, PlusOutlined } from "@ant-design/icons";
import { Button, Input, type InputProps, Switch } from "antd";
import { createContext, type ReactNode, useContext, useId, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Problem } from "../model/types";
import { useEditor } from "../store";
import styles from "./panel.module.css";
import { usePanelText } from "./text";

/** Whose fields these are: a task's id, or null for the pipeline. */
export const FieldOwner = createContext<string | null>(null);

export function useProblems(matches: (field: string) => boolean): Problem[] {
  const owner = useContext(FieldOwner);
  return useEditor(
    useShallow(({ problems }) => problems.filter(({ task, field }) => task === owner && matches(field))),
  );
}

export function Complaints({ problems }: { problems: Pick<Problem, "message" | "fix" | "severity">[] }) {
  return problems.map(({ message, fix, severity }, index) => (
    <p key={index} className={styles.complaint} data-severity={severity} role="alert">
      {message} {fix}
    </p>
  ));
}

export interface Control {
  id: string;
  invalid: boolean;
  status: "error" | undefined;
}

export interface FieldProps {
  field: string;
  label: string;
  help?: string;
  required?: boolean;
  /** At the far end of the label's line. */
  aside?: ReactNode;
  /** A problem that needs no server, shown in place of the server's. */
  complaint?: string;
  children?: (control: Control) => ReactNode;
}

export function Field({ field, label, help, required, aside, complaint, children }: FieldProps) {
  const id = useId();
  const reported = useProblems((each) => each === field);
  const problems = complaint ? [{ message: complaint, fix: "", severity: "error" as const }] : reported;
  const invalid = problems.some(({ severity }) => severity === "error");
  return (
    <div className={styles.field} data-field={field}>
      <div className={styles.labelLine}>
        <label htmlFor={id} data-required={required}>
          {label}
        </label>
        {aside}
      </div>
      {children && <div data-control>{children({ id, invalid, status: invalid ? "error" : undefined })}</div>}
      <Complaints problems={problems} />
      {help && <p className={styles.help}>{help}</p>}
    </div>
  );
}

type Labelled = Omit<FieldProps, "children" | "complaint">;

interface TextFieldProps extends Labelled, Pick<InputProps, "placeholder" | "suffix" | "inputMode" | "className"> {
  value: string;
  onChange: (value: string) => void;
  /** Text that it refuses stays in the field with the reason, and does not reach the graph. */
  refuse?: (value: string) => string | undefined;
}

export function TextField({ field, label, help, required, aside, value, onChange, refuse, ...input }: TextFieldProps) {
  const [refused, setRefused] = useState<{ text: string; over: string }>();
  const pending = refused?.over === value ? refused.text : undefined;
  function type(text: string) {
    const reason = refuse?.(text);
    setRefused(reason ? { text, over: value } : undefined);
    if (!reason) onChange(text);
  }
  return (
    <Field
      {...{ field, label, help, required, aside }}
      complaint={pending === undefined ? undefined : refuse?.(pending)}
    >
      {({ id, status, invalid }) => (
        <Input
          {...{ id, status, ...input }}
          aria-invalid={invalid}
          autoComplete="off"
          spellCheck={false}
          maxLength={1024}
          value={pending ?? value}
          onChange={(event) => type(event.target.value)}
        />
      )}
    </Field>
  );
}

interface CountFieldProps extends Labelled, Pick<InputProps, "placeholder" | "suffix"> {
  value: number | null | undefined;
  onChange: (value: number | null) => void;
}

export function CountField({ value, onChange, ...field }: CountFieldProps) {
  const t = usePanelText();
  return (
    <TextField
      {...field}
      inputMode="numeric"
      value={String(value ?? "")}
      refuse={(text) => (/^\s*\d{0,15}\s*$/.test(text) ? undefined : t("notCount"))}
      onChange={(text) => onChange(text.trim() ? Number(text) : null)}
    />
  );
}

export function SwitchField({ on, onChange, ...field }: Labelled & { on: boolean; onChange: (on: boolean) => void }) {
  return <Field {...field} aside={<Switch size="small" aria-label={field.label} checked={on} onChange={onChange} />} />;
}

export function Group({ title, help, children }: { title?: string; help?: string; children: ReactNode }) {
  return (
    <section className={styles.group}>
      {title && <h3>{title}</h3>}
      {help && <p className={styles.help}>{help}</p>}
      {children}
    </section>
  );
}

export function AddButton({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <Button type="dashed" block icon={<PlusOutlined aria-hidden />} onClick={onClick}>
      {label}
    </Button>
  );
}

export function RemoveButton({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <Button type="text" size="small" icon={<CloseOutlined />} aria-label={label} title={label} onClick={onClick} />
  );
}
