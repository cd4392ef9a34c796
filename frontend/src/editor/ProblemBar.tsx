import { CheckCircleFilled, DownOutlined, ExclamationCircleFilled, UpOutlined, WarningFilled } from "@ant-design/icons";
import { Button } from "antd";
import { memo } from "react";
import { useErrorMessage } from "@/ui/errors";
import { useCommonText } from "@/ui/text";
import { useCatalog } from "./catalog";
import { useChecking } from "./checking";
import { useCommands } from "./commands";
import styles from "./Editor.module.css";
import { tasksById } from "./model/tasks";
import { useFieldName } from "./naming";
import { graphOf, useEditor, useEditorStore } from "./store";
import { useText } from "./text";

const LISTED = 100;
const ICONS = {
  error: <ExclamationCircleFilled aria-hidden style={{ color: "var(--danger)" }} />,
  warning: <WarningFilled aria-hidden style={{ color: "var(--warning)" }} />,
};

export const ProblemBar = memo(function ProblemBar() {
  const t = useText();
  const common = useCommonText();
  const describe = useErrorMessage();
  const store = useEditorStore();
  const { busy, failure, retry } = useChecking();
  const problems = useEditor((state) => state.problems);
  const open = useEditor((state) => state.listingProblems);
  const count = useEditor((state) => graphOf(state).tasks.length);
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const warnings = problems.length - errors;

  let summary = (
    <span role="status">
      <CheckCircleFilled aria-hidden style={{ color: "var(--success)" }} /> {t("problems.none")}
    </span>
  );
  if (failure) {
    summary = (
      <span role="alert" className="truncate" title={describe(failure)}>
        {ICONS.warning} {t("problems.unchecked", { cause: describe(failure) })}
      </span>
    );
  } else if (!count && !open) {
    summary = <span />;
  } else if (problems.length) {
    summary = (
      <button type="button" aria-expanded={open} onClick={() => store.setState({ listingProblems: !open })}>
        {errors > 0 && (
          <span>
            {ICONS.error} {t("problems.errors", { count: errors })}
          </span>
        )}
        {warnings > 0 && (
          <span>
            {ICONS.warning} {t("problems.warnings", { count: warnings })}
          </span>
        )}
        {open ? <DownOutlined aria-hidden /> : <UpOutlined aria-hidden />}
      </button>
    );
  }
  return (
    <section className={styles.problems} aria-label={t("problems.title")} aria-busy={busy} data-problems>
      <header>
        {summary}
        {failure !== undefined && (
          <Button size="small" onClick={retry}>
            {common("retry")}
          </Button>
        )}
        <span className={styles.count}>{t("taskCount", { count })}</span>
      </header>
      {open && problems.length > 0 && <Problems />}
    </section>
  );
});

function Problems() {
  const t = useText();
  const fieldName = useFieldName();
  const commands = useCommands();
  const { specOf } = useCatalog();
  const problems = useEditor((state) => state.problems);
  const tasks = useEditor((state) => tasksById(graphOf(state)));
  const errorsFirst = problems.toSorted((one, other) => one.severity.localeCompare(other.severity));
  return (
    <ul>
      {errorsFirst.slice(0, LISTED).map(({ task: id, field, message, fix, severity }, index) => {
        const task = tasks.get(id ?? "");
        const place = [task?.name, fieldName(field, task && specOf(task.template))].filter(Boolean).join(" › ");
        return (
          <li key={index}>
            <button type="button" onClick={() => commands.show(task ? [task.id] : [], field, 0.75)}>
              {ICONS[severity]}
              <span>
                <strong>{place}</strong> {message} <span className="quiet">{fix}</span>
              </span>
            </button>
          </li>
        );
      })}
      {problems.length > LISTED && (
        <li className={styles.rest}>{t("problems.more", { count: problems.length - LISTED })}</li>
      )}
    </ul>
  );
}
