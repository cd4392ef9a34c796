import type { ReactNode } from "react";
import styles from "./results.module.css";

interface CardProps {
  title: string;
  actions?: ReactNode;
  /** It takes a whole row. */
  wide?: boolean;
  /** The content reaches the card's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, actions, wide, flush, children }: CardProps) {
  return (
    <section className={`panel ${styles.card}`} data-wide={wide} aria-label={title}>
      <header>
        <h3 className="truncate" title={title}>
          {title}
        </h3>
        {actions}
      </header>
      <div className={styles.cardBody} data-flush={flush}>
        {children}
      </div>
    </section>
  );
}
