import { useEditor } from "../store";
import styles from "./saving.module.css";
import { useSavingText } from "./text";

export function SaveState() {
  const t = useSavingText();
  const shown = useEditor(({ dirty, base, version }) => (dirty ? base : version));
  const state = useEditor(({ readOnly, dirty }) => (readOnly ? "readOnly" : dirty ? "unsaved" : "saved"));
  return (
    <span className={styles.state} role="status" data-save-state={state}>
      {shown > 0 && <span className={styles.version}>v{shown}</span>}
      {(shown > 0 || state !== "saved") && <span className={styles.word}>{t(`state.${state}`)}</span>}
    </span>
  );
}
