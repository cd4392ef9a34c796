import type { ReactNode } from "react";
import styles from "./templates.module.css";

interface FieldProps {
  /** Of the control. */
  id?: string;
  label: ReactNode;
  help?: ReactNode;
  error?: string;
  required?: boolean;
  /** In a grid of fields, take the whole row. */
  wide?: boolean;
  children: ReactNode;
}

export function Field({ id, label, help, error, required, wide, children }: FieldProps) {
  return (
    <div className={styles.field} data-wide={wide}>
      <label htmlFor={id} data-required={required}>
        {label}
      </label>
      {children}
      <FieldError error={error} />
      {help && !error && <div className={styles.help}>{help}</div>}
    </div>
  );
}

export function FieldError({ error }: { error: string | undefined }) {
  return error ? (
    <div role="alert" className={styles.error}>
      {error}
    </div>
  ) : null;
}
