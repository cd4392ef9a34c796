import {
  CloudUploadOutlined,
  CopyOutlined,
  DeleteOutlined,
  FolderAddOutlined,
  FolderOpenOutlined,
  SearchOutlined,
} from "@ant-design/icons";
import { Button, Tooltip } from "antd";
import { useState } from "react";
import { paths } from "@/app/paths";
import { useCan } from "@/app/session";
import { TensorBoardButton } from "@/notebooks/TensorBoardButton";
import { useAddress } from "@/ui/address";
import { useReportError } from "@/ui/errors";
import { Pager } from "@/ui/Pager";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Crumbs } from "./Crumbs";
import { DeleteDialog, MoveDialog, NewFolderDialog } from "./dialogs";
import { useDrop } from "./dropping";
import styles from "./files.module.css";
import { FileTable } from "./FileTable";
import { joinPath, nameForTasks, namesOf, type Entry, type Place } from "./places";
import { PreviewDrawer } from "./PreviewDrawer";
import { useFolder } from "./queries";
import { useText } from "./text";
import { UploadButton } from "./UploadButton";
import { useCopyPath } from "./useCopyPath";
import { useUploader } from "./useUploader";

type Dialog = { kind: "folder" } | { kind: "move"; entry: Entry } | { kind: "delete"; entries: Entry[] };

export function FolderPanel({ place, path }: { place: Place; path: string }) {
  const t = useText();
  const common = useCommonText();
  const [address, change] = useAddress();
  const [search, cursor, file] = ["search", "cursor", "file"].map((name) => address.get(name) ?? undefined);
  const folder = useFolder(place, { path, search, cursor });
  const [dialog, setDialog] = useState<Dialog>();
  const [ticked, setTicked] = useState<string[]>([]);
  const selected = folder.data?.items.filter((entry) => ticked.includes(entry.path)) ?? [];

  const isStorage = place.area === "storage";
  const mayWrite = useCan("developer") || place.area === "private";
  const isFixed = isStorage && namesOf(path)[0] !== "artifacts";
  const canChange = mayWrite && !isFixed;
  const obstacle = canChange ? undefined : mayWrite ? t("onlyArtifacts") : common("needsDeveloper");
  const upload = useUploader(place, path, folder.data?.items);
  const drop = useDrop(canChange ? upload : undefined, useReportError());
  const copying = useCopyPath(place.area)(path);

  function addressOf(entry: Entry) {
    const here = { path: path || undefined, search, cursor, file: entry.name };
    return paths.files(place.project, { area: place.area, ...(entry.kind === "folder" ? { path: entry.path } : here) });
  }

  function close() {
    setDialog(undefined);
    setTicked([]);
  }

  const nothing = search ? (
    <Empty icon={<SearchOutlined />} title={t("noMatch")} />
  ) : (
    <Empty
      icon={canChange ? <CloudUploadOutlined /> : <FolderOpenOutlined />}
      title={t("emptyFolder")}
      description={canChange ? t("dropHint") : t(isStorage ? "runsFillIt" : "othersFillIt")}
    >
      {canChange && <UploadButton type="default" onFiles={upload} />}
    </Empty>
  );
  return (
    <div className={styles.dropZone} {...drop.handlers}>
      <section className="panel">
        <header className={styles.bar}>
          <div className={styles.location}>
            <Crumbs
              area={place.area}
              path={path}
              onOpen={(to) => change({ path: to, search: null, file: null }, { push: true })}
            />
            {copying && (
              <Tooltip title={copying.text}>
                <Button
                  type="text"
                  size="small"
                  icon={<CopyOutlined aria-hidden className="quiet" />}
                  aria-label={copying.label}
                  onClick={copying.copy}
                />
              </Tooltip>
            )}
          </div>
          {selected.length > 0 && (
            <Button
              danger
              icon={<DeleteOutlined aria-hidden />}
              onClick={() => setDialog({ kind: "delete", entries: selected })}
            >
              {t("deleteSelected", { count: selected.length })}
            </Button>
          )}
          <SearchBox
            width={220}
            value={search ?? ""}
            placeholder={t(isStorage ? "searchPrefix" : "searchFolder")}
            onChange={(text) => change({ search: text })}
          />
          {!isStorage && (
            <TensorBoardButton title={t("tensorboard")} source={{ folder: nameForTasks(place.area, path) }}>
              TensorBoard
            </TensorBoardButton>
          )}
          <Tooltip title={obstacle}>
            <div className={styles.buttons}>
              {!isStorage && (
                <Button
                  icon={<FolderAddOutlined aria-hidden />}
                  disabled={!canChange}
                  onClick={() => setDialog({ kind: "folder" })}
                >
                  {t("newFolder")}
                </Button>
              )}
              <UploadButton disabled={!canChange} onFiles={upload} />
            </div>
          </Tooltip>
        </header>
        <Loaded query={folder}>
          {({ items }) =>
            items.length ? (
              <FileTable
                place={place}
                entries={items}
                addressOf={addressOf}
                canChange={canChange}
                selected={selected}
                onSelect={(entries) => setTicked(entries.map((entry) => entry.path))}
                onMove={(entry) => setDialog({ kind: "move", entry })}
                onDelete={(entry) => setDialog({ kind: "delete", entries: [entry] })}
              />
            ) : (
              nothing
            )
          }
        </Loaded>
      </section>
      <footer className={styles.footer}>
        <span className="quiet">{folder.data?.total ? t("items", { count: folder.data.total }) : null}</span>
        <Pager cursor={cursor} next={folder.data?.next_cursor} onChange={(to) => change({ cursor: to })} />
      </footer>
      {drop.isOver && (
        <div className={styles.dropCover}>
          <CloudUploadOutlined aria-hidden />
          {t("dropHere", { folder: namesOf(path).at(-1) ?? t(`area.${place.area}`) })}
        </div>
      )}
      <PreviewDrawer place={place} file={file && joinPath(path, file)} onClose={() => change({ file: null, cursor })} />
      {dialog?.kind === "folder" && <NewFolderDialog place={place} folder={path} onClose={close} />}
      {dialog?.kind === "move" && <MoveDialog place={place} entry={dialog.entry} onClose={close} />}
      {dialog?.kind === "delete" && <DeleteDialog place={place} entries={dialog.entries} onClose={close} />}
    </div>
  );
}
