import { FolderOpenOutlined, RightOutlined } from "@ant-design/icons";
import { Button, Segmented } from "antd";
import { useState } from "react";
import { useCan, useProject } from "@/app/session";
import { Dialog } from "@/ui/Dialog";
import { useReportError } from "@/ui/errors";
import { formatBytes } from "@/ui/format";
import { Pager } from "@/ui/Pager";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Crumbs } from "./Crumbs";
import { useDrop } from "./dropping";
import { EntryIcon } from "./EntryIcon";
import styles from "./files.module.css";
import { fromTaskPath, nameForTasks, parentOf, type Area, type Entry } from "./places";
import { useFolder, type FolderFilter } from "./queries";
import { useText } from "./text";
import { UploadButton } from "./UploadButton";
import { UploadTray } from "./UploadTray";
import { useUploader } from "./useUploader";

interface BrowseDialogProps {
  start: string;
  onChoose: (taskPath: string) => void;
  onClose: () => void;
}

type Position = FolderFilter & { area: Area; picked?: string };

export function BrowseDialog({ start, onChoose, onClose }: BrowseDialogProps) {
  const t = useText();
  const common = useCommonText();
  const [position, go] = useState<Position>(() => {
    const { area, path } = fromTaskPath(start) ?? { area: "shared", path: "" };
    return { area, path: parentOf(path), picked: path };
  });
  const { area, picked, ...filter } = position;
  const place = { area, project: useProject().name };
  const folder = useFolder(place, filter);
  const canChange = useCan("developer") || area === "private";
  const upload = useUploader(place, filter.path, folder.data?.items);
  const drop = useDrop(canChange ? upload : undefined, useReportError());
  const chosen = folder.data?.items.find(({ path }) => path === picked);
  const taskPath = (path: string) => nameForTasks(area, path) ?? path;
  const result = taskPath(chosen?.path ?? filter.path);

  const row = (entry: Entry) => (
    <li key={entry.path}>
      <button
        type="button"
        className={styles.name}
        aria-pressed={entry.kind === "file" ? entry === chosen : undefined}
        data-chosen={entry === chosen}
        disabled={entry.kind === "link" || entry.kind === "special"}
        onClick={() => go(entry.kind === "folder" ? { area, path: entry.path } : { ...position, picked: entry.path })}
        onDoubleClick={() => entry.kind === "file" && onChoose(taskPath(entry.path))}
      >
        <EntryIcon entry={entry} />
        <span className="truncate">{entry.name}</span>
        <small className="numeric">
          {entry.size === null ? <RightOutlined aria-hidden /> : formatBytes(entry.size)}
        </small>
      </button>
    </li>
  );
  const footer = (
    <div className={styles.chooser}>
      <code className="truncate quiet" title={result}>
        {result}
      </code>
      <Button onClick={onClose}>{common("cancel")}</Button>
      <Button type="primary" onClick={() => onChoose(result)}>
        {t(chosen?.kind === "file" ? "chooseFile" : "chooseFolder")}
      </Button>
    </div>
  );
  return (
    // The dialog is a child of a form's field, whose page may have shortcuts such as Delete.
    <div onKeyDown={(event) => !["Escape", "Tab"].includes(event.key) && event.stopPropagation()}>
      <Dialog width={680} title={t("chooseTitle")} footer={footer} onCancel={onClose}>
        <div className={styles.browse} {...drop.handlers}>
          <div className={styles.chooser}>
            <div>
              <Segmented<Area>
                value={area}
                onChange={(to) => go({ area: to, path: "" })}
                options={(["private", "shared"] as const).map((value) => ({ value, label: t(`area.${value}`) }))}
              />
            </div>
            <SearchBox
              key={`${area}/${filter.path}`}
              width={200}
              value={filter.search ?? ""}
              placeholder={t("searchFolder")}
              onChange={(search) => go({ area, path: filter.path, search })}
            />
            <UploadButton type="default" disabled={!canChange} onFiles={upload} />
          </div>
          <Crumbs area={area} path={filter.path} onOpen={(path) => go({ area, path })} />
          <div className={styles.choices} data-over={drop.isOver}>
            <Loaded query={folder}>
              {({ items }) =>
                items.length ? (
                  <ul>{items.map(row)}</ul>
                ) : (
                  <Empty
                    icon={<FolderOpenOutlined />}
                    title={t(filter.search ? "noMatch" : "emptyFolder")}
                    description={canChange && !filter.search && t("dropHint")}
                  />
                )
              }
            </Loaded>
          </div>
          <Pager
            cursor={filter.cursor}
            next={folder.data?.next_cursor}
            onChange={(cursor) => go({ ...position, cursor })}
          />
          {area === "private" && <span className="quiet">{t("privateIsPersonal")}</span>}
          <UploadTray inline />
        </div>
      </Dialog>
    </div>
  );
}
