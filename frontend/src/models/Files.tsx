import { Button } from "antd";
import { useState } from "react";
import { apiUrl } from "@/api/client";
import { useProject } from "@/app/session";
import { Copyable } from "@/ui/Copyable";
import { formatBytes } from "@/ui/format";
import { Section } from "@/ui/Page";
import styles from "./models.module.css";
import { VERSION, type Version } from "./queries";
import { useText } from "./text";

const SHOWN_AT_FIRST = 12;

export function Files({ version: { model, number, files, checksum } }: { version: Version }) {
  const [t, project] = [useText(), useProject().name];
  const [showsAll, setShowsAll] = useState(files.length <= SHOWN_AT_FIRST);
  const reveal = !showsAll && (
    <Button size="small" onClick={() => setShowsAll(true)}>
      {t("files.showAll", { files: files.length })}
    </Button>
  );
  return (
    <Section title={t("files.title")} actions={reveal}>
      <ul className={styles.rows} aria-label={t("files.title")}>
        {(showsAll ? files : files.slice(0, SHOWN_AT_FIRST)).map(({ path, size, sha256 }) => (
          <li key={path}>
            <a
              className="truncate"
              title={path}
              href={apiUrl(`${VERSION}/file`, { project, model, version: number }, { path })}
              download
            >
              {path}
            </a>
            <span className="mono quiet" title={`SHA-256 ${sha256}`}>
              {sha256.slice(0, 12)}
            </span>
            <span className={`${styles.size} numeric`}>{formatBytes(size)}</span>
          </li>
        ))}
      </ul>
      <h3 className={styles.group}>{t("files.checksum")}</h3>
      <div className={styles.note}>
        <Copyable text={checksum} label={t("files.copyChecksum")} />
      </div>
    </Section>
  );
}
