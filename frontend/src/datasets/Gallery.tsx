import {
  DownloadOutlined,
  FileOutlined,
  FileTextOutlined,
  LeftOutlined,
  PictureOutlined,
  PlayCircleOutlined,
  RightOutlined,
  SoundOutlined,
} from "@ant-design/icons";
import { Button } from "antd";
import { type KeyboardEvent, useState } from "react";
import { useAddress } from "@/ui/address";
import { Dialog, LONG_TITLE } from "@/ui/Dialog";
import { formatBytes } from "@/ui/format";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { FilePages } from "./FilePages";
import styles from "./gallery.module.css";
import { type DatasetFile, useContentUrl, useFileText, type Version } from "./queries";
import { useText } from "./text";

const ICONS = {
  image: <PictureOutlined aria-hidden />,
  audio: <SoundOutlined aria-hidden />,
  video: <PlayCircleOutlined aria-hidden />,
  text: <FileTextOutlined aria-hidden />,
  other: <FileOutlined aria-hidden />,
};
const [EXCERPT_BYTES, TEXT_BYTES] = [600, 256 * 1024];

interface OfFile {
  version: Version;
  file: DatasetFile;
}

export function Gallery({ version }: { version: Version }) {
  const [t, url] = [useText(), useContentUrl(version)];
  const [address, change] = useAddress();
  const open = (file?: DatasetFile) => change({ file: file?.path, cursor: address.get("cursor") });

  function face(file: DatasetFile) {
    if (file.has_thumbnail) return <img src={url("thumbnail", { path: file.path })} alt="" loading="lazy" />;
    return file.kind === "text" ? <Excerpt version={version} file={file} /> : ICONS[file.kind];
  }

  return (
    <FilePages version={version} limit={60}>
      {(files) => (
        <>
          <ul className={styles.tiles} aria-label={t("tabs.gallery")}>
            {files.map((file) => (
              <li key={file.path}>
                <button type="button" title={file.path} aria-label={file.path} onClick={() => open(file)}>
                  <span className={styles.face}>{face(file)}</span>
                  <span className="truncate">{file.path}</span>
                </button>
              </li>
            ))}
          </ul>
          <Viewer version={version} files={files} path={address.get("file")} onOpen={open} />
        </>
      )}
    </FilePages>
  );
}

function Excerpt({ version, file }: OfFile) {
  const { data } = useFileText(version, file, EXCERPT_BYTES);
  return data ? <span className={styles.excerpt}>{data.text}</span> : ICONS.text;
}

interface ViewerProps {
  version: Version;
  files: DatasetFile[];
  path: string | null;
  onOpen: (file?: DatasetFile) => void;
}

function Viewer({ version, files, path, onOpen }: ViewerProps) {
  const [common, url] = [useCommonText(), useContentUrl(version)];
  const at = files.findIndex((each) => each.path === path);
  const [previous, file, next] = [files[at - 1], files[at], files[at + 1]];
  if (!file) return null;

  function onKeyDown({ key, target }: KeyboardEvent) {
    const to = key === "ArrowLeft" ? previous : key === "ArrowRight" ? next : undefined;
    if (to && !(target instanceof HTMLMediaElement)) onOpen(to);
  }

  const footer = (
    <div className={styles.footer}>
      <span className="quiet">
        {file.width && `${file.width} × ${file.height} · `}
        {formatBytes(file.size)}
      </span>
      <Button icon={<DownloadOutlined aria-hidden />} href={url("file", { path: file.path })} download>
        {common("download")}
      </Button>
      <Button
        aria-label={common("previous")}
        icon={<LeftOutlined />}
        onClick={() => onOpen(previous ?? files.at(-1))}
      />
      <Button aria-label={common("next")} icon={<RightOutlined />} onClick={() => onOpen(next ?? files[0])} />
    </div>
  );
  return (
    <div role="presentation" onKeyDown={onKeyDown}>
      <Dialog centered width={920} title={file.path} styles={LONG_TITLE} footer={footer} onCancel={() => onOpen()}>
        <div className={styles.stage}>
          <Whole key={file.path} version={version} file={file} />
        </div>
      </Dialog>
    </div>
  );
}

function Whole({ version, file }: OfFile) {
  const [t, url] = [useText(), useContentUrl(version)];
  const [isUnknown, setUnknown] = useState(false);
  const shown = { src: url("file", { path: file.path }), onError: () => setUnknown(true) };
  if (file.media_type.startsWith("text/")) return <WholeText version={version} file={file} />;
  if (isUnknown && file.has_thumbnail) return <img src={url("thumbnail", { path: file.path })} alt={file.path} />;
  if (isUnknown || file.kind === "other") return <Empty icon={ICONS[file.kind]} title={t("files.notShown")} />;
  if (file.kind === "image") return <img {...shown} alt={file.path} />;
  return file.kind === "audio" ? <audio {...shown} controls /> : <video {...shown} controls />;
}

function WholeText({ version, file }: OfFile) {
  const t = useText();
  return (
    <Loaded query={useFileText(version, file, TEXT_BYTES)}>
      {({ text, is_whole: isWhole }) => (
        <div className={styles.text} tabIndex={0}>
          {text}
          {!isWhole && <p className="quiet">{t("files.cut")}</p>}
        </div>
      )}
    </Loaded>
  );
}
