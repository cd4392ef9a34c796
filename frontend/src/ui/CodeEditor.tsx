import { lazy, Suspense } from "react";
import styles from "./ui.module.css";

const CodeMirrorEditor = lazy(() => import("./CodeMirrorEditor"));

export interface CodeEditorProps {
  value: string;
  /** Without it, the text is only shown. */
  onChange?: (value: string) => void;
  /** python, shell, json, yaml, sql or dockerfile. */
  language?: string | null;
  label: string;
  id?: string;
  placeholder?: string;
  readOnly?: boolean;
  invalid?: boolean;
  minLines?: number;
  maxHeight?: number;
  /** Take the parent's height, with no border. */
  fill?: boolean;
}

export function CodeEditor(props: CodeEditorProps) {
  return (
    <div className={props.fill ? styles.codeFill : styles.code} data-invalid={props.invalid}>
      <Suspense fallback={<div style={{ height: (props.minLines ?? 3) * 20 + 8 }} />}>
        <CodeMirrorEditor {...props} />
      </Suspense>
    </div>
  );
}
