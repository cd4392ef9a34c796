import { SearchOutlined } from "@ant-design/icons";
import { Button, Segmented } from "antd";
import type { ReactNode } from "react";
import { useAddress } from "@/ui/address";
import { Toolbar } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import styles from "./datasets.module.css";
import { FILE_KINDS } from "./marks";
import { type DatasetFile, useFiles, type Version } from "./queries";
import { useText } from "./text";

interface FilePagesProps {
  version: Version;
  limit: number;
  children: (files: DatasetFile[]) => ReactNode;
}

/** A version's files, a page at a time, with their filters. */
export function FilePages({ version, limit, children }: FilePagesProps) {
  const t = useText();
  const [address, change] = useAddress();
  const kinds = FILE_KINDS.filter((each) => version.file_kinds[each]);
  const kind = kinds.find((each) => each === address.get("kind"));
  const [search, cursor] = [address.get("search") ?? "", address.get("cursor") ?? undefined];
  const files = useFiles(version, { search, kind, cursor, limit });
  const options = [
    { value: "", label: t("all") },
    ...kinds.map((value) => ({ value, label: t(`files.kinds.${value}`) })),
  ];
  const none = (
    <Empty icon={<SearchOutlined />} title={t("files.noMatch")}>
      <Button onClick={() => change({ search: null, kind: null })}>{t("showAll")}</Button>
    </Empty>
  );
  return (
    <div className={styles.stack}>
      {version.file_count > 1 && (
        <Toolbar>
          <SearchBox value={search} onChange={(text) => change({ search: text })} placeholder={t("files.search")} />
          {kinds.length > 1 && (
            <Segmented
              aria-label={t("kind")}
              options={options}
              value={kind ?? ""}
              onChange={(to) => change({ kind: to })}
            />
          )}
        </Toolbar>
      )}
      <div className="panel">
        <Loaded query={files}>{({ items }) => (items.length ? children(items) : none)}</Loaded>
        <Pager cursor={cursor} next={files.data?.next_cursor} onChange={(to) => change({ cursor: to })} />
      </div>
    </div>
  );
}
