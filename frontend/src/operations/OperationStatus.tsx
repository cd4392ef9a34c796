import { Alert, Button, Progress } from "antd";
import { useCan, useMe } from "@/app/session";
import { useErrorMessage } from "@/ui/errors";
import { formatBytes } from "@/ui/format";
import { Sentence } from "@/ui/Sentence";
import styles from "./operations.module.css";
import { useOperation, type Endings, type Operation } from "./queries";
import { useText } from "./text";

type OnChoice = (options: Record<string, unknown>) => void;

interface OperationStatusProps extends Endings {
  project: string;
  id: string | undefined;
  /** Without it, a failure's choices are not offered. */
  onChoice?: OnChoice;
}

/** How far it is or why it failed. One that has succeeded shows nothing. */
export function OperationStatus({ project, id, onChoice, ...endings }: OperationStatusProps) {
  const [{ operation, error, busy, cancel }, describe] = [useOperation(project, id, endings), useErrorMessage()];
  if (operation?.failure) return <OperationFailure operation={operation} onChoice={onChoice} />;
  if (error && !(busy && operation)) return <Alert type="error" showIcon title={describe(error)} />;
  return busy && operation ? <OperationProgress operation={operation} onCancel={cancel} /> : null;
}

export function OperationProgress({ operation, onCancel }: { operation: Operation; onCancel: () => void }) {
  const [t, me, isDeveloper] = [useText(), useMe(), useCan("developer")];
  const { title, phase, progress, waiting } = operation;
  const { done, total, unit } = progress ?? {};
  const percent = done != null && total ? Math.min(Math.floor((100 * done) / total), 100) : undefined;
  const spell = (count: number) => (unit === "bytes" ? formatBytes(count) : count.toLocaleString());
  const counted = done != null && (total ? t("share", { done: spell(done), total: spell(total) }) : spell(done));
  const amount = counted && unit && (unit === "bytes" ? counted : t(unit, { amount: counted }));
  return (
    <section className={styles.working} aria-label={title}>
      <div className={styles.headline}>
        <strong className="truncate">{title}</strong>
        <span className="quiet truncate" role="status">
          {progress?.stage ?? t(phase === "Pending" ? "Pending" : "Running")}
        </span>
        <span className={styles.amount}>{amount || (percent !== undefined && `${percent}%`)}</span>
      </div>
      <Progress
        aria-label={title}
        percent={percent ?? (phase === "Pending" ? 0 : 100)}
        strokeColor={percent === undefined ? "var(--faint)" : "var(--accent)"}
        status="active"
        showInfo={false}
        size="small"
      />
      {(isDeveloper || operation.creator === me.username) && (
        <Button size="small" onClick={onCancel}>
          {t("cancel")}
        </Button>
      )}
      {waiting && (
        <div className={styles.wait}>
          <Sentence text={`${waiting.cause} ${waiting.next_step ?? ""}`} />
        </div>
      )}
    </section>
  );
}

export function OperationFailure({ operation, onChoice }: { operation: Operation; onChoice?: OnChoice }) {
  if (!operation.failure) return null;
  const { message, next_step: nextStep, choices } = operation.failure;
  const offered = onChoice && choices.length > 0 && (
    <div className={styles.choices}>
      {choices.map(({ label, options }, place) => (
        <Button key={place} onClick={() => onChoice(options)}>
          {label}
        </Button>
      ))}
    </div>
  );
  return (
    <Alert
      className={styles.failure}
      type={operation.phase === "Cancelled" ? "info" : offered ? "warning" : "error"}
      showIcon
      title={<Sentence text={message} />}
      description={
        (nextStep || offered) && (
          <>
            {nextStep && <Sentence text={nextStep} />}
            {offered}
          </>
        )
      }
    />
  );
}
