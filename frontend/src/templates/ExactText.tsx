import { Input } from "antd";
import type { TextAreaProps } from "antd/es/input";
import { useState } from "react";
import { CodeEditor } from "@/ui/CodeEditor";

interface ExactTextProps extends Pick<TextAreaProps, "id" | "disabled" | "className" | "placeholder" | "onKeyDown"> {
  value: string;
  onChange: (value: string) => void;
  label: string;
  invalid?: boolean;
}

/** A one-line field that grows with its text. A plain input would drop line breaks, and a text area carriage returns. */
export function ExactText({ value, onChange, label, invalid, ...rest }: ExactTextProps) {
  const [hadReturn, setHadReturn] = useState(false);
  if (!hadReturn && value.includes("\r")) setHadReturn(true);
  if (hadReturn) {
    const shown = { value, onChange, label, invalid };
    return <CodeEditor {...shown} id={rest.id} readOnly={rest.disabled} minLines={1} />;
  }
  return (
    <Input.TextArea
      {...rest}
      aria-label={label}
      aria-invalid={invalid}
      autoSize={{ minRows: 1, maxRows: 12 }}
      spellCheck={false}
      status={invalid ? "error" : undefined}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
