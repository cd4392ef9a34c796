import { Input } from "antd";
import { FormField } from "./FormField";

export interface TextFieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  error?: string;
  help?: string;
  placeholder?: string;
  autoFocus?: boolean;
  className?: string;
}

export function TextField({ label, error, help, onChange, ...input }: TextFieldProps) {
  return (
    <FormField {...{ label, error, help }}>
      <Input {...input} autoComplete="off" spellCheck={false} onChange={({ target }) => onChange(target.value)} />
    </FormField>
  );
}
