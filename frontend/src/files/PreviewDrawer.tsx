import { CopyOutlined, DownloadOutlined } from "@ant-design/icons";
import { Button, Drawer, Space } from "antd";
import { useState } from "react";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { EntryIcon } from "./EntryIcon";
import { FilePreview } from "./FilePreview";
import styles from "./files.module.css";
import { downloadUrl, namesOf, type Place } from "./places";
import { useFilePreview } from "./queries";
import { useCopyPath } from "./useCopyPath";

export function PreviewDrawer({ place, file, onClose }: { place: Place; file?: string; onClose: () => void }) {
  const common = useCommonText();
  const [path, setPath] = useState(file ?? ""); // the last one stays while the drawer slides away
  if (file && file !== path) setPath(file);
  const name = namesOf(path).at(-1) ?? "";
  const copying = useCopyPath(place.area)(path);
  return (
    <Drawer
      open={Boolean(file)}
      onClose={onClose}
      destroyOnHidden
      size="min(880px, 100vw)"
      classNames={{ body: styles.drawerBody }}
      styles={{ title: { minWidth: 0 } }}
      title={
        <span className={styles.name}>
          <EntryIcon entry={{ name, kind: "file" }} />
          <span className="truncate" title={name}>
            {name}
          </span>
        </span>
      }
      extra={
        <Space style={{ marginInlineStart: 16 }}>
          {copying && (
            <Button icon={<CopyOutlined aria-hidden />} title={copying.text} onClick={copying.copy}>
              {copying.label}
            </Button>
          )}
          <Button icon={<DownloadOutlined aria-hidden />} href={downloadUrl(place, { path, kind: "file" })} download="">
            {common("download")}
          </Button>
        </Space>
      }
    >
      {path && <LoadedPreview key={path} place={place} path={path} />}
    </Drawer>
  );
}

function LoadedPreview({ place, path }: { place: Place; path: string }) {
  return <Loaded query={useFilePreview(place, path)}>{(preview) => <FilePreview fill preview={preview} />}</Loaded>;
}
