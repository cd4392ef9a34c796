import type { ReactNode } from "react";
import styles from "./Banner.module.css";
import { Sentence } from "./Sentence";

interface BannerProps {
  label: string;
  tone: "plain" | "info" | "success" | "warning" | "danger";
  /** Its words change too often to be read out. */
  quiet?: boolean;
  icon: ReactNode;
  cause: string;
  nextStep?: string | null;
  /** Beside the words, such as the last lines of a log. */
  aside?: ReactNode;
  /** Small buttons. */
  children?: ReactNode;
}

/** Below a page's header: why something waits or failed, and what to do about it. */
export function Banner({ label, tone, quiet, icon, cause, nextStep, aside, children }: BannerProps) {
  return (
    <section className={styles.banner} aria-label={label} aria-live={quiet ? "off" : "polite"} data-tone={tone}>
      {icon}
      <div className={styles.explanation}>
        <strong className={styles.words}>
          <Sentence text={cause} />
        </strong>{" "}
        {nextStep && (
          <span className={styles.words}>
            <Sentence text={nextStep} />
          </span>
        )}
        {children}
      </div>
      {aside}
    </section>
  );
}
