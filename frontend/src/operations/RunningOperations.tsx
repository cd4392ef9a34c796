import { useState } from "react";
import styles from "./operations.module.css";
import { OperationStatus } from "./OperationStatus";
import { useUnfinished, type Operation } from "./queries";

interface RunningOperationsProps {
  project: string;
  /** Such as `datasets/churn`. */
  target: string;
  onEnded?: (operation: Operation) => void;
}

export function RunningOperations(props: RunningOperationsProps) {
  return <OfTarget key={`${props.project}/${props.target}`} {...props} />;
}

/** Whoever started them. One that fails meanwhile stays, with its cause. */
function OfTarget({ project, target, onEnded }: RunningOperationsProps) {
  const [seen, setSeen] = useState<string[]>([]);
  const [succeeded, setSucceeded] = useState<string[]>([]);
  const fresh = useUnfinished(project, target).data?.items.filter(({ id }) => !seen.includes(id)) ?? [];
  if (fresh.length) setSeen([...fresh.map(({ id }) => id), ...seen]);
  const shown = seen.filter((id) => !succeeded.includes(id));
  if (!shown.length) return null;
  return (
    <div className={styles.list}>
      {shown.map((id) => (
        <OperationStatus
          key={id}
          project={project}
          id={id}
          onSucceeded={() => setSucceeded((before) => [...before, id])}
          onEnded={onEnded}
        />
      ))}
    </div>
  );
}
