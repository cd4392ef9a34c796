import { Alert } from "antd";
import type { Problem } from "@/api/client";
import { problemsOf, useErrorMessage } from "./errors";
import { useCommonText } from "./text";
import styles from "./ui.module.css";

type Listed = Pick<Problem, "message"> & Partial<Pick<Problem, "fix" | "line" | "severity">>;

export function ProblemList({ problems }: { problems: Listed[] }) {
  const t = useCommonText();
  if (!problems.length) return null;
  const items = problems.map(({ line, message, fix }, index) => (
    <li key={index}>
      {line != null && <strong>{t("line", { line })} </strong>}
      {message} <span className="quiet">{fix}</span>
    </li>
  ));
  const type = problems.every((problem) => problem.severity === "warning") ? "warning" : "error";
  return <Alert showIcon type={type} title={<ul className={styles.problems}>{items}</ul>} />;
}

/** Why a request was refused, with each problem and its line. It shows nothing without an error. */
export function Refusal({ error }: { error: unknown }) {
  const describe = useErrorMessage();
  if (!error) return null;
  const problems = problemsOf(error);
  return <ProblemList problems={problems.length ? problems : [{ message: describe(error) }]} />;
}
