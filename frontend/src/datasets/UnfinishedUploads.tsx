import { Button } from "antd";
import { useProject } from "@/app/session";
import { OperationStatus } from "@/operations/OperationStatus";
import { useReportError } from "@/ui/errors";
import { formatBytes } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Sentence } from "@/ui/Sentence";
import styles from "./datasets.module.css";
import { type Upload, useDiscardUpload, useRefresh, useUnfinishedUploads } from "./queries";
import { useText } from "./text";
import { share } from "./values";

/** What a reload, a lost connection or an open question left. */
export function UnfinishedUploads({ onResume }: { onResume: (upload: Upload) => void }) {
  const [t, project, refresh] = [useText(), useProject().name, useRefresh()];
  const [discarding, report] = [useDiscardUpload(), useReportError()];
  const all = useUnfinishedUploads().data?.items ?? [];
  const uploads = all.filter(({ operation }) => !operation || operation.kind === "datasets.import");
  if (!uploads.length) return null;

  function stopped(upload: Upload) {
    const { id, name, size, parts, part_count: count, operation } = upload;
    const sent = t("unfinished.sent", { share: share(parts.length, count), size: formatBytes(size) });
    const state = parts.length < count ? sent : (operation?.failure?.message ?? t("unfinished.whole"));
    return (
      <>
        <strong className="truncate">{name}</strong>
        <span className="quiet truncate" title={state}>
          <Sentence text={state} />
        </span>
        <Button size="small" onClick={() => onResume(upload)}>
          {t("unfinished.resume")}
        </Button>
        <Button size="small" type="text" onClick={() => discarding.mutate(id, { onError: report })}>
          {t("unfinished.discard")}
        </Button>
      </>
    );
  }

  return (
    <Section title={t("unfinished.title")}>
      <ul className={styles.unfinished} aria-label={t("unfinished.title")}>
        {uploads.map((upload) => (
          <li key={upload.id}>
            {upload.operation && !upload.operation.finished_at ? (
              <OperationStatus project={project} id={upload.operation.id} onEnded={refresh} />
            ) : (
              stopped(upload)
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
