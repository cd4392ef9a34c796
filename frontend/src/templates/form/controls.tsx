import { ArrowDownOutlined, ArrowUpOutlined, DeleteOutlined } from "@ant-design/icons";
import { AutoComplete, Button, Input } from "antd";
import { useId } from "react";
import { Field } from "../Field";
import { useError, type Path } from "./editing";
import styles from "./form.module.css";
import { useFormText } from "./text";

interface TextFieldProps {
  label: string;
  /** Of the field in the spec, which tells its errors. */
  path: Path;
  value: string | null | undefined;
  onChange: (value: string) => void;
  help?: string;
  placeholder?: string;
  suggestions?: readonly string[];
  required?: boolean;
  disabled?: boolean;
  autoFocus?: boolean;
  mono?: boolean;
  lines?: boolean;
  wide?: boolean;
}

export function TextField({
  label,
  path,
  value,
  onChange,
  help,
  suggestions,
  required,
  mono,
  lines,
  wide,
  ...rest
}: TextFieldProps) {
  const id = useId();
  const error = useError(path, { empty: !value });
  const shared = { ...rest, id, value: value ?? "", status: error ? ("error" as const) : undefined };
  const options = suggestions?.filter((each) => each !== value).map((each) => ({ value: each }));
  return (
    <Field {...{ id, label, help, error, required, wide }}>
      {options ? (
        <AutoComplete {...shared} options={options} onChange={(text: string) => onChange(text)} />
      ) : lines ? (
        <Input.TextArea
          {...shared}
          autoSize={{ minRows: 1, maxRows: 8 }}
          onChange={(event) => onChange(event.target.value)}
        />
      ) : (
        <Input
          {...shared}
          aria-invalid={Boolean(error)}
          autoComplete="off"
          spellCheck={!mono}
          className={mono ? styles.mono : undefined}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

interface RowButtonsProps {
  /** What the buttons act on, for screen readers. */
  name: string;
  at: number;
  count: number;
  onMove?: (to: number) => void;
  onRemove: () => void;
}

export function RowButtons({ name, at, count, onMove, onRemove }: RowButtonsProps) {
  const t = useFormText();
  const button = (label: string, Icon: typeof DeleteOutlined, onClick: () => void, disabled = false) => (
    <Button
      type="text"
      size="small"
      aria-label={label}
      title={label}
      icon={<Icon aria-hidden />}
      {...{ onClick, disabled }}
    />
  );
  return (
    <div className={styles.rowButtons}>
      {onMove && button(t("moveUp", { name }), ArrowUpOutlined, () => onMove(at - 1), at === 0)}
      {onMove && button(t("moveDown", { name }), ArrowDownOutlined, () => onMove(at + 1), at === count - 1)}
      {button(t("remove", { name }), DeleteOutlined, onRemove)}
    </div>
  );
}
