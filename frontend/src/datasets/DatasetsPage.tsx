import { DatabaseOutlined, SearchOutlined } from "@ant-design/icons";
import { Button, Segmented, type TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { useAddress } from "@/ui/address";
import { formatBytes } from "@/ui/format";
import { Page, Toolbar } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import styles from "./datasets.module.css";
import { KindIcon, useContents } from "./marks";
import { type Dataset, useDatasets } from "./queries";
import { useText } from "./text";
import { UnfinishedUploads } from "./UnfinishedUploads";
import { useUploading } from "./useUploading";

const KINDS = ["table", "media"] as const;

export function DatasetsPage() {
  const [t, uploading] = [useText(), useUploading()];
  const [address, change] = useAddress();
  const kind = KINDS.find((each) => each === address.get("kind"));
  const query = { search: address.get("search") ?? "", kind, cursor: address.get("cursor") ?? undefined };
  const datasets = useDatasets(query);
  const kinds = [{ value: "", label: t("all") }, ...KINDS.map((value) => ({ value, label: t(`kinds.${value}`) }))];
  const empty = Object.values(query).some(Boolean) ? (
    <Empty icon={<SearchOutlined />} title={t("list.noMatch")}>
      <Button onClick={() => change({ search: null, kind: null })}>{t("showAll")}</Button>
    </Empty>
  ) : (
    <Empty icon={<DatabaseOutlined />} title={t("list.empty")} description={t("list.emptyHelp")}>
      {uploading.button}
    </Empty>
  );
  return (
    <Page title={useAppText()("datasets")} description={t("list.description")} actions={uploading.button}>
      {!uploading.dialog && <UnfinishedUploads onResume={uploading.resume} />}
      <Toolbar>
        <SearchBox value={query.search} onChange={(search) => change({ search })} placeholder={t("list.search")} />
        <Segmented aria-label={t("kind")} options={kinds} value={kind ?? ""} onChange={(to) => change({ kind: to })} />
      </Toolbar>
      <div className={`panel ${styles.target}`} data-over={uploading.drop.isOver} {...uploading.drop.handlers}>
        <Loaded query={datasets}>{({ items }) => (items.length ? <DatasetTable datasets={items} /> : empty)}</Loaded>
        <Pager cursor={query.cursor} next={datasets.data?.next_cursor} onChange={(cursor) => change({ cursor })} />
      </div>
      {uploading.dialog}
    </Page>
  );
}

function DatasetTable({ datasets }: { datasets: Dataset[] }) {
  const [t, common, project, contents] = [useText(), useCommonText(), useProject().name, useContents()];
  const named = ({ name, kind, description }: Dataset) => (
    <div className={styles.named}>
      <span title={t(`kinds.${kind}`)}>
        <KindIcon kind={kind} />
      </span>
      <div className={list.name}>
        <Link to={paths.dataset(project, name)} className="truncate" title={name}>
          {name}
        </Link>
      </div>
      {description && <div className={`truncate ${list.detail}`}>{description}</div>}
    </div>
  );
  const columns: TableColumnsType<Dataset> = [
    { key: "name", title: common("name"), render: (_, dataset) => named(dataset) },
    { key: "contents", title: t("contents"), ellipsis: true, render: (_, { latest }) => latest && contents(latest) },
    { key: "size", title: t("size"), width: 120, render: (_, { latest }) => latest && formatBytes(latest.size) },
    { key: "newest", title: t("newest"), width: 100, render: (_, { latest }) => latest && `v${latest.number}` },
    { key: "changed", title: t("changed"), width: 150, render: (_, dataset) => <Time at={dataset.updated_at} /> },
  ];
  return <ListTable rowKey="name" columns={columns} dataSource={datasets} />;
}
