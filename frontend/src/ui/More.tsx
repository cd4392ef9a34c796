import { useState, type ReactNode } from "react";
import styles from "./ui.module.css";

/** Fields that few need. They unfold when they are `wanted`: some are filled, or refused. */
export function More({ title, wanted, children }: { title: string; wanted: boolean; children: ReactNode }) {
  const [open, setOpen] = useState(wanted);
  if (wanted && !open) setOpen(true);
  return (
    <details open={open} className={styles.more}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}
