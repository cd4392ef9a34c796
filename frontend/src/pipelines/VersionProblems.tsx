import { Alert } from "antd";
import styles from "./forms.module.css";
import type { Version } from "./queries";
import { useText } from "./text";

/** What keeps a version from running. */
export function VersionProblems({ version }: { version: Version }) {
  const t = useText();
  const names = new Map(version.graph?.tasks?.map((task) => [task.id, task.name]));
  const items = version.problems
    .filter(({ severity }) => severity === "error")
    .map(({ task, message, fix }, index) => (
      <li key={index}>
        {task !== null && <strong>{names.get(task) ?? task} </strong>}
        {message} <span className="quiet">{fix}</span>
      </li>
    ));
  return (
    <Alert
      showIcon
      type="warning"
      title={t("version.notRunnable", { version: version.number })}
      description={<ul className={styles.problems}>{items}</ul>}
    />
  );
}
