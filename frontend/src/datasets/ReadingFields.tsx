import { Select } from "antd";
import { fieldError } from "@/ui/errors";
import { FormField } from "@/ui/FormField";
import { TextField } from "@/ui/TextField";
import styles from "./datasets.module.css";
import type { ReadOptions } from "./queries";
import { useText } from "./text";

const TYPED = ["encoding", "delimiter", "sheet", "timezone"] as const;
const CHOSEN = {
  decimal: ["point", "comma"],
  date_order: ["dmy", "mdy", "ymd"],
  bad_rows: ["refuse", "skip"],
} as const;
const COUNTED = ["header_line", "footer_rows"] as const;
export const READING_FIELDS = [...TYPED, ...COUNTED];

interface ReadingFieldsProps {
  options: ReadOptions;
  error: unknown;
  onChange: (options: ReadOptions) => void;
}

/** For a table whose content does not tell how it is meant. */
export function ReadingFields({ options, error, onChange }: ReadingFieldsProps) {
  const t = useText();
  const field = (name: (typeof READING_FIELDS)[number], parse: (text: string) => string | number) => (
    <TextField
      key={name}
      label={t(`reading.${name}`)}
      placeholder={name === "footer_rows" ? "0" : t("reading.found")}
      value={String(options[name] ?? "").replace("\t", "tab")}
      error={fieldError(error, name)}
      onChange={(text) => onChange({ ...options, [name]: text ? parse(text) : undefined })}
    />
  );
  return (
    <div className={styles.fields}>
      {TYPED.map((name) => field(name, String))}
      {COUNTED.map((name) => field(name, (text) => Number(text.replace(/\D/g, "").slice(0, 9))))}
      {(["decimal", "date_order", "bad_rows"] as const).map((name) => (
        <FormField key={name} label={t(`reading.${name}`)}>
          <Select
            allowClear
            placeholder={t(name === "bad_rows" ? "reading.values.refuse" : "reading.found")}
            value={options[name]}
            options={CHOSEN[name].map((value) => ({ value, label: t(`reading.values.${value}`) }))}
            onChange={(value?: string) => onChange({ ...options, [name]: value })}
          />
        </FormField>
      ))}
    </div>
  );
}
