import { CopyOutlined, DownloadOutlined, EyeInvisibleOutlined, EyeOutlined, FileOutlined } from "@ant-design/icons";
import { App, Button } from "antd";
import { type ReactNode, Suspense, useState } from "react";
import type { Schemas } from "@/api/client";
import { copyText } from "@/ui/clipboard";
import { useReportError } from "@/ui/errors";
import { ErrorBoundary, Loading } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { readableJson } from "../model/values";
import { useText } from "../text";
import styles from "./values.module.css";

/** More would be slow to draw. The copy button gives all of it. */
const SHOWN_LENGTH = 20_000;

export interface Entry {
  name: string;
  value: string | null;
}

interface ValueListProps {
  entries: readonly Entry[];
  empty?: string;
  /** Values that are JSON are laid out. Copying gives them as they are. */
  json?: boolean;
}

export function ValueList({ entries, empty, json }: ValueListProps) {
  const t = useText();
  const common = useCommonText();
  const { message } = App.useApp();
  const report = useReportError();
  if (!entries.length) return empty ? <p className={styles.empty}>{empty}</p> : null;
  return (
    <dl className={styles.values}>
      {entries.map(({ name, value }, index) => (
        <div key={index}>
          <dt>{name}</dt>
          <dd>
            {value ? (
              <>
                <pre>
                  {json && value.length <= SHOWN_LENGTH ? readableJson(value) : value.slice(0, SHOWN_LENGTH)}
                  {value.length > SHOWN_LENGTH && "…"}
                </pre>
                <Button
                  size="small"
                  type="text"
                  aria-label={t("values.copy", { name })}
                  icon={<CopyOutlined aria-hidden className="quiet" />}
                  onClick={() => copyText(value).then(() => void message.success(common("copied")), report)}
                />
              </>
            ) : (
              <i className="quiet">{t(value === null ? "values.unset" : "values.empty")}</i>
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}

interface ArtifactRowProps {
  artifact: Schemas["ArtifactView"];
  href: string;
  preview?: ReactNode;
  /** A further small button. */
  action?: ReactNode;
}

export function ArtifactRow({ artifact: { name, path, url, downloadable }, href, preview, action }: ArtifactRowProps) {
  const t = useText();
  const [open, setOpen] = useState(false);
  return (
    <div className={styles.artifact}>
      <div className={styles.file}>
        <FileOutlined aria-hidden className="quiet" />
        <span className="truncate" title={name}>
          {name}
        </span>
        <span className={`${styles.place} mono truncate`} title={url ?? path ?? undefined}>
          {url ?? path}
        </span>
        {downloadable && action}
        {downloadable && preview && (
          <Button
            size="small"
            aria-label={t("values.previewOf", { name })}
            aria-expanded={open}
            icon={open ? <EyeInvisibleOutlined aria-hidden /> : <EyeOutlined aria-hidden />}
            onClick={() => setOpen(!open)}
          >
            {t("values.preview")}
          </Button>
        )}
        {downloadable && (
          <Button
            size="small"
            aria-label={t("values.download", { name })}
            title={t("values.download", { name })}
            icon={<DownloadOutlined aria-hidden />}
            href={href}
            download
          />
        )}
      </div>
      {open && (
        <div className={styles.preview}>
          <ErrorBoundary>
            <Suspense fallback={<Loading />}>{preview}</Suspense>
          </ErrorBoundary>
        </div>
      )}
    </div>
  );
}
