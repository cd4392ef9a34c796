import { ArrowLeftOutlined, DownloadOutlined, FileOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useState } from "react";
import { apiUrl, type Schemas } from "@/api/client";
import { FilePreview } from "@/files/FilePreview";
import { formatBytes } from "@/ui/format";
import { ErrorBoundary, Loaded } from "@/ui/states";
import styles from "./artifact.module.css";
import { useArtifactPreview, type ArtifactOf } from "./queries";
import { useText } from "./text";

/** The start of an artifact, or the list of its files, each of which opens in its place. */
export function ArtifactPreview(props: ArtifactOf) {
  const { runId, nodeId, name, direction, attempt } = props;
  return (
    <ErrorBoundary key={JSON.stringify([runId, nodeId, name, direction, attempt])}>
      <Browser artifact={props} />
    </ErrorBoundary>
  );
}

function Browser({ artifact }: { artifact: ArtifactOf }) {
  const t = useText();
  const [member, setMember] = useState<string>();
  const query = useArtifactPreview(artifact, member);
  const unpacked = member ?? (query.data?.packed ? query.data.name : undefined);
  return (
    <div className={styles.browser}>
      {unpacked !== undefined && (
        <div className={styles.bar}>
          {member !== undefined && (
            <Button
              autoFocus
              size="small"
              icon={<ArrowLeftOutlined aria-hidden />}
              onClick={() => setMember(undefined)}
            >
              {t("artifact.all")}
            </Button>
          )}
          <span className="mono truncate" title={unpacked}>
            {unpacked}
          </span>
          <DownloadMember artifact={artifact} member={unpacked} />
        </div>
      )}
      <Loaded query={query}>
        {(preview) =>
          preview.kind === "archive" && member === undefined ? (
            <Members artifact={artifact} listing={preview} onOpen={setMember} />
          ) : (
            <FilePreview preview={preview} />
          )
        }
      </Loaded>
    </div>
  );
}

function Members(props: { artifact: ArtifactOf; listing: Schemas["FilePreview"]; onOpen: (member: string) => void }) {
  const t = useText();
  const files = props.listing.entries.filter((entry) => !entry.is_folder);
  const count = files.length;
  if (!count) return <p className="quiet">{t("artifact.empty")}</p>;
  return (
    <>
      <span className="quiet">{t(props.listing.truncated ? "artifact.firstFiles" : "artifact.files", { count })}</span>
      <ul className={`panel ${styles.members}`}>
        {files.map(({ name, size }, index) => (
          <li key={index}>
            <button type="button" className={styles.open} title={name} onClick={() => props.onOpen(name)}>
              <FileOutlined aria-hidden className="quiet" />
              <span className="mono truncate">{name}</span>
              <span className="quiet numeric">{formatBytes(size)}</span>
            </button>
            <DownloadMember artifact={props.artifact} member={name} />
          </li>
        ))}
      </ul>
    </>
  );
}

function DownloadMember({ artifact, member }: { artifact: ArtifactOf; member: string }) {
  const { runId: run, nodeId: node, name, direction, attempt } = artifact;
  const href = apiUrl(
    "/api/v1/runs/{run}/nodes/{node}/artifacts/{name}/file",
    { run, node, name },
    { direction, attempt, member },
  );
  const label = useText()("artifact.downloadFile", { name: member });
  return (
    <Button
      download
      type="text"
      size="small"
      href={href}
      title={label}
      aria-label={label}
      icon={<DownloadOutlined />}
    />
  );
}
