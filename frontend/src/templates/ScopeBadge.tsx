import type { Scope } from "./spec";
import styles from "./templates.module.css";
import { useText } from "./text";

export function ScopeBadge({ scope }: { scope: Scope }) {
  return (
    <span className={styles.badge} data-tone={scope}>
      {useText()(`scope.${scope}`)}
    </span>
  );
}
