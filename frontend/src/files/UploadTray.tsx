import { CheckCircleFilled, CloseOutlined } from "@ant-design/icons";
import { Button, Progress } from "antd";
import { useEffect } from "react";
import { useErrorMessage } from "@/ui/errors";
import { formatBytes } from "@/ui/format";
import { useCommonText } from "@/ui/text";
import { EntryIcon } from "./EntryIcon";
import { useText } from "./text";
import { dismissUploads, isUnderWay, sendAgain, useUploads, type Upload } from "./uploads";
import styles from "./uploads.module.css";

const SHOWN = 50;
const LINGER_MS = 4000;
const URGENCY: Upload["state"][] = ["failed", "taken", "sending", "waiting", "done"];
const idsOf = (uploads: Upload[]) => uploads.map(({ id }) => id);

export function UploadTray({ inline }: { inline?: boolean }) {
  const t = useText();
  const common = useCommonText();
  const { uploads } = useUploads();
  useEffect(() => {
    if (!uploads.length || uploads.some(({ state }) => state !== "done")) return;
    const timer = setTimeout(() => dismissUploads(idsOf(uploads)), LINGER_MS);
    return () => clearTimeout(timer);
  }, [uploads]);
  if (!uploads.length) return null;

  const busy = uploads.some(isUnderWay);
  const taken = uploads.filter(({ state }) => state === "taken");
  const done = uploads.filter(({ state }) => state === "done").length;
  const shown = uploads.length > SHOWN ? URGENCY.flatMap((state) => uploads.filter((u) => u.state === state)) : uploads;
  return (
    <section className={styles.tray} data-inline={inline} aria-label={t("uploads")}>
      <header>
        <strong role="status">{t("uploaded", { done, total: uploads.length })}</strong>
        {taken.length > 1 && (
          <Button size="small" onClick={() => sendAgain(idsOf(taken), true)}>
            {t("replaceAll")}
          </Button>
        )}
        <Button size="small" type="text" onClick={() => dismissUploads(idsOf(uploads))}>
          {busy ? t("cancelAll") : common("close")}
        </Button>
      </header>
      <ul>
        {shown.slice(0, SHOWN).map((upload) => (
          <UploadRow key={upload.id} upload={upload} />
        ))}
      </ul>
    </section>
  );
}

function UploadRow({ upload }: { upload: Upload }) {
  const t = useText();
  const common = useCommonText();
  const describe = useErrorMessage();
  const { id, file, path, state, sent, error, overwrite } = upload;
  return (
    <li data-state={state}>
      <EntryIcon entry={{ name: file.name, kind: "file" }} />
      <div className={styles.facts}>
        <div className="truncate" title={path}>
          {file.name}
        </div>
        {isUnderWay(upload) && (
          <Progress percent={(100 * sent) / (file.size || 1)} status="normal" showInfo={false} size={{ height: 4 }} />
        )}
        <small className="numeric">
          {isUnderWay(upload) && `${formatBytes(sent)} / ${formatBytes(file.size)}`}
          {state === "done" && formatBytes(file.size)}
          {state === "taken" && t("nameTaken")}
          {state === "failed" && describe(error)}
        </small>
      </div>
      {(state === "taken" || state === "failed") && (
        <Button size="small" onClick={() => sendAgain([id], overwrite || state === "taken")}>
          {state === "taken" ? t("replace") : common("retry")}
        </Button>
      )}
      {state === "done" ? (
        <CheckCircleFilled aria-hidden className={styles.done} />
      ) : (
        <Button
          size="small"
          type="text"
          icon={<CloseOutlined aria-hidden />}
          aria-label={t("cancelUpload", { name: file.name })}
          onClick={() => dismissUploads([id])}
        />
      )}
    </li>
  );
}
