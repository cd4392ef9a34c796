import type { VersionSummary } from "./queries";
import { useText } from "./text";
import styles from "./versions.module.css";

export function VersionTags({ version, newest }: { version: VersionSummary; newest?: boolean }) {
  const t = useText();
  return (
    <>
      {newest && (
        <span className={styles.tag} data-tone="accent">
          {t("version.latest")}
        </span>
      )}
      {version.source === "upload" && <span className={styles.tag}>{t("version.uploaded")}</span>}
      {!version.runnable && (
        <span className={styles.tag} data-tone="warning">
          {t("version.unfinished")}
        </span>
      )}
    </>
  );
}
