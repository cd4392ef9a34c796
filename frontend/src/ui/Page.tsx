import { Fragment, useEffect, type ReactNode } from "react";
import { Link } from "react-router";
import styles from "./Page.module.css";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Cubeyard`;
  }, [title]);
}

interface PageProps {
  title: string;
  /** The pages above this one. */
  trail?: { label: string; to: string }[];
  /** Beside the title, such as a state. */
  badge?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** The content takes the rest of the window without padding, and does its own scrolling. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, trail = [], badge, description, actions, fill, children }: PageProps) {
  useTitle(title);
  return (
    <div className={fill ? styles.fill : styles.page}>
      <header className={styles.header}>
        <div className={styles.heading}>
          <div className={styles.line}>
            {trail.map(({ label, to }) => (
              <Fragment key={to}>
                <Link to={to} className={`${styles.above} truncate`}>
                  {label}
                </Link>
                <span aria-hidden className={styles.slash}>
                  /
                </span>
              </Fragment>
            ))}
            <h1 className="truncate" title={title}>
              {title}
            </h1>
            {badge}
          </div>
          {description && <div className={styles.description}>{description}</div>}
        </div>
        {actions && <div className={styles.actions}>{actions}</div>}
      </header>
      <div className={styles.content}>{children}</div>
    </div>
  );
}

/** A row of filters above a list. */
export function Toolbar({ children }: { children: ReactNode }) {
  return <div className={styles.toolbar}>{children}</div>;
}

export function Section({ title, actions, children }: { title: ReactNode; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="panel">
      <header className={styles.sectionHeader}>
        <h2>{title}</h2>
        {actions}
      </header>
      {children}
    </section>
  );
}
