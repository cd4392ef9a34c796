import { Alert } from "antd";
import { useEffect, useState } from "react";
import { problemsOf } from "@/ui/errors";
import { Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import styles from "./forms.module.css";
import { useText } from "./text";

const QUOTED_BYTES = 4 * 1024 * 1024;

/** The lines of a text file, and none of an archive. */
function useLines(file: File): string[] {
  const [lines, setLines] = useState<string[]>([]);
  useEffect(() => {
    const read = file.slice(0, QUOTED_BYTES).text();
    read.then(
      (text) => setLines(text.includes("\0") ? [] : text.split(/\r\n|\r|\n/)),
      () => setLines([]), // it was changed or removed since
    );
  }, [file]);
  return lines;
}

/** Why a file was refused, with each line that is at fault. */
export function UploadProblems({ file, error }: { file: File; error: unknown }) {
  const [t, common] = [useText(), useCommonText()];
  const lines = useLines(file);
  const problems = problemsOf(error).filter(({ severity }) => severity === "error");
  if (!problems.some(({ line }) => line !== null)) return <Refusal error={error} />;
  const items = problems.map(({ file: member, line, message, fix }, index) => {
    const excerpt = line === null ? undefined : lines[line - 1]?.trim();
    const place = [member !== file.name && member, line !== null && common("line", { line })].filter(Boolean);
    return (
      <li key={index}>
        <strong>{place.join(" · ")}</strong> {message} <span className="quiet">{fix}</span>
        {excerpt && <code className={styles.excerpt}>{excerpt}</code>}
      </li>
    );
  });
  return (
    <Alert
      type="error"
      title={t("upload.refused", { count: problems.length })}
      description={<ul className={styles.problems}>{items}</ul>}
    />
  );
}
