import { useEditor } from "../store";
import styles from "./saving.module.css";
import { useSavingText } from "./text";

export function SaveState() {
  const t = useSavingText();
  const base = useEditor((state) => state.base);
  const state = useEditor(({ readOnly, dirty }) => (readOnly ? "readOnly" : dirty ? "unsaved" : "saved"));
  return (
    <span className={styles.state} role="status" data-save-state={state}>
      {base > 0 && <span className={styles.version}>v{base}</span>}
      {(base > 0 || state !== "saved") && <span className={styles.word}>{t(`state.${state}`)}</span>}
    </span>
  );
}
