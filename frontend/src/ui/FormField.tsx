import { Form } from "antd";
import { cloneElement, useId, type AriaAttributes, type ReactElement, type ReactNode } from "react";

export type ControlProps = { id?: string } & Pick<AriaAttributes, "aria-invalid" | "aria-describedby">;

interface FormFieldProps {
  label: string;
  error?: string | null;
  /** Shown while there is no error. */
  help?: ReactNode;
  children: ReactElement<ControlProps>;
}

/** One control, tied to its label and its error. */
export function FormField({ label, error, help, children }: FormFieldProps) {
  const id = useId();
  const note = error || help;
  return (
    <Form.Item
      label={label}
      htmlFor={id}
      validateStatus={error ? "error" : ""}
      help={
        note ? (
          <div id={`${id}-note`} style={{ margin: "2px 0 12px" }}>
            {note}
          </div>
        ) : undefined
      }
    >
      {cloneElement(children, { id, "aria-invalid": !!error, "aria-describedby": note ? `${id}-note` : undefined })}
    </Form.Item>
  );
}
