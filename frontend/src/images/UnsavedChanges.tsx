import { LoadingOutlined } from "@ant-design/icons";
import { formatBytes } from "@/ui/format";
import { Refusal } from "@/ui/ProblemList";
import styles from "./images.module.css";
import { useUnsavedChanges } from "./queries";
import { useText } from "./text";

const SIGNS = { added: "+", changed: "~", deleted: "−" };

/** What a save of an image shell would hold now, and a stop would lose. */
export function UnsavedChanges({ shell }: { shell: string }) {
  const t = useText();
  const { data, error } = useUnsavedChanges(shell);
  if (error) return <Refusal error={error} />;
  const total = data ? data.added + data.changed + data.deleted : 0;
  if (!data || !total) {
    return (
      <p role="status" className={styles.changes}>
        {!data && <LoadingOutlined aria-hidden />} {t(data ? "changes.none" : "changes.looking")}
      </p>
    );
  }
  const { added, changed, deleted, size, files, left_out: leftOut } = data;
  return (
    <details className={styles.changes}>
      <summary>{t("changes.summary", { added, changed, deleted, size: formatBytes(size) })}</summary>
      <ul tabIndex={0} aria-label={t("changes.label")}>
        {files.map(({ path, change }) => (
          <li key={path} className="mono" data-change={change}>
            <abbr title={t(`changes.${change}`)}>{SIGNS[change]}</abbr> {path}
          </li>
        ))}
        {total > files.length && <li className="quiet">{t("changes.more", { count: total - files.length })}</li>}
        {leftOut.length > 0 && <li className="quiet">{t("changes.leftOut", { paths: leftOut.join(", ") })}</li>}
      </ul>
    </details>
  );
}
