import { Alert } from "antd";
import { Sentence } from "@/ui/Sentence";
import styles from "./datasets.module.css";
import type { Version } from "./queries";
import { useText } from "./text";

/** What reading the files decided, and the rows that it left out. */
export function Notes({ version: { notes, skipped_rows: count, file_count: files, kind } }: { version: Version }) {
  const t = useText();
  if (!notes.length) return null;
  const namesFiles = kind === "media" || files > 1;
  return (
    <Alert
      showIcon
      className={styles.notes}
      type={count ? "warning" : "info"}
      title={count ? t("notes.skipped", { count, amount: count.toLocaleString() }) : t("notes.title")}
      description={
        <ul tabIndex={0} aria-label={t("notes.title")}>
          {notes.map(({ message, file }, at) => (
            <li key={at}>
              {file && namesFiles && !message.includes(file) && <span className="mono">{file}: </span>}
              <Sentence text={message} />
            </li>
          ))}
        </ul>
      }
    />
  );
}
