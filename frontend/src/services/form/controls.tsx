import { Checkbox, Form, InputNumber } from "antd";
import { FormField } from "@/ui/FormField";
import styles from "./form.module.css";
import { useFormText } from "./text";

interface NumberFieldProps {
  label: string;
  value: number | null | undefined;
  /** With undefined when it is emptied. */
  onChange: (value: number | undefined) => void;
  error?: string;
  help?: string;
  /** What an empty field stands for. */
  usual?: number | string;
  unit?: string;
  whole?: boolean;
}

/** It has no bounds: the server refuses a wrong value by name, where the control would change it unasked. */
export function NumberField({ label, error, help, value, onChange, usual, unit, whole }: NumberFieldProps) {
  return (
    <FormField {...{ label, error, help }}>
      <InputNumber
        className={styles.number}
        controls={false}
        precision={whole ? 0 : undefined}
        placeholder={usual?.toString()}
        suffix={unit && <span className="quiet">{unit}</span>}
        value={value}
        onChange={(number) => onChange(number ?? undefined)}
      />
    </FormField>
  );
}

export function KeyChoice({ value, onChange }: { value: boolean; onChange: (needsKey: boolean) => void }) {
  const t = useFormText();
  return (
    <Form.Item extra={!value && t("keyless")}>
      <Checkbox checked={value} onChange={({ target }) => onChange(target.checked)}>
        {t("needsKey")}
      </Checkbox>
    </Form.Item>
  );
}
