import type { TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { useAddress } from "@/ui/address";
import { formatBytes } from "@/ui/format";
import { Pager } from "@/ui/Pager";
import { Loaded } from "@/ui/states";
import { Time } from "@/ui/time";
import { Origin, useContents } from "./marks";
import { MoreActions } from "./MoreActions";
import { useVersions, type VersionSummary } from "./queries";
import { useText } from "./text";

export function VersionTable({ shown }: { shown: VersionSummary }) {
  const [t, project, contents] = [useText(), useProject().name, useContents()];
  const [address, change] = useAddress();
  const cursor = address.get("cursor") ?? undefined;
  const versions = useVersions(shown.dataset, cursor);
  const detail = (text: string | null) => (
    <div className={`truncate ${list.detail}`} title={text ?? undefined}>
      {text}
    </div>
  );
  const columns: TableColumnsType<VersionSummary> = [
    {
      key: "version",
      title: t("version"),
      render: (_, { dataset, number, description }) => (
        <>
          <div className={list.name}>
            <Link to={paths.datasetVersion(project, dataset, number)}>v{number}</Link>
            {number === shown.number && <span className={list.detail}>{t("shown")}</span>}
          </div>
          {detail(description)}
        </>
      ),
    },
    { key: "contents", title: t("contents"), ellipsis: true, render: (_, version) => contents(version) },
    {
      key: "size",
      title: t("size"),
      width: 140,
      render: (_, { size, new_size: added }) => (
        <>
          {formatBytes(size)}
          {added < size && detail(t("newSize", { size: formatBytes(added) }))}
        </>
      ),
    },
    { key: "origin", title: t("origin.title"), ellipsis: true, render: (_, { origin }) => <Origin origin={origin} /> },
    {
      key: "created",
      title: t("created"),
      width: 150,
      render: (_, version) => (
        <>
          <Time at={version.created_at} />
          {detail(version.creator)}
        </>
      ),
    },
    {
      key: "actions",
      title: <span className="offscreen">{t("actions")}</span>,
      width: 56,
      render: (_, version) => <MoreActions target={version} description={version.description} />,
    },
  ];
  return (
    <div className="panel">
      <Loaded query={versions}>
        {({ items }) => <ListTable rowKey="number" columns={columns} dataSource={items} />}
      </Loaded>
      <Pager cursor={cursor} next={versions.data?.next_cursor} onChange={(to) => change({ cursor: to })} />
    </div>
  );
}
