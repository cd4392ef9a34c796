import { AppstoreOutlined, PlusOutlined, SearchOutlined } from "@ant-design/icons";
import { Button, Segmented, type TableColumnsType } from "antd";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { useAddress } from "@/ui/address";
import { Page, Toolbar } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { useNeedsRole } from "@/ui/role";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { Entities } from "./Entities";
import { EntityDialog } from "./EntityDialog";
import { DataLink, FreshnessTag } from "./marks";
import { type FeatureView, useViews } from "./queries";
import { useText } from "./text";
import { TrainingSetButton } from "./TrainingSetDialog";
import { ViewDialog } from "./ViewDialog";

const TABS = ["views", "entities"] as const;

export function FeaturesPage() {
  const [t, needsRole] = [useText(), useNeedsRole()];
  const [address, change] = useAddress();
  const tab = address.get("tab") === "entities" ? "entities" : "views";
  const [isAdding, setAdding] = useState(false);
  const Dialog = tab === "views" ? ViewDialog : EntityDialog;
  const add = (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setAdding(true)} {...needsRole}>
      {t(tab === "views" ? "view.new" : "entity.new")}
    </Button>
  );
  return (
    <Page
      title={useAppText()("features")}
      description={t("list.description")}
      actions={
        <>
          <TrainingSetButton />
          {add}
        </>
      }
    >
      <Toolbar>
        <Segmented
          value={tab}
          options={TABS.map((value) => ({ value, label: t(value) }))}
          onChange={(chosen) => change({ tab: chosen === "views" ? null : chosen, search: null })}
        />
        {tab === "views" && (
          <SearchBox
            value={address.get("search") ?? ""}
            onChange={(search) => change({ search })}
            placeholder={t("list.search")}
          />
        )}
      </Toolbar>
      <div className="panel">{tab === "views" ? <Views add={add} /> : <Entities add={add} />}</div>
      {isAdding && <Dialog onClose={() => setAdding(false)} />}
    </Page>
  );
}

function Views({ add }: { add: ReactNode }) {
  const t = useText();
  const [address, change] = useAddress();
  const [search, cursor] = [address.get("search") ?? "", address.get("cursor") ?? undefined];
  const empty =
    search || cursor ? (
      <Empty icon={<SearchOutlined />} title={t("list.noMatch")}>
        <Button onClick={() => change({ search: null })}>{t("list.showAll")}</Button>
      </Empty>
    ) : (
      <Empty icon={<AppstoreOutlined />} title={t("list.empty")} description={t("list.emptyHelp")}>
        {add}
      </Empty>
    );
  return (
    <Loaded query={useViews({ search, cursor })}>
      {({ items, next_cursor }) => (
        <>
          {items.length ? <ViewTable views={items} /> : empty}
          <Pager cursor={cursor} next={next_cursor} onChange={(to) => change({ cursor: to })} />
        </>
      )}
    </Loaded>
  );
}

function ViewTable({ views }: { views: FeatureView[] }) {
  const [t, common, project] = [useText(), useCommonText(), useProject().name];
  const columns: TableColumnsType<FeatureView> = [
    {
      key: "name",
      title: common("name"),
      render: (_, { name, description }) => (
        <>
          <div className={list.name}>
            <Link to={paths.featureView(project, name)} className="truncate" title={name}>
              {name}
            </Link>
          </div>
          <div className={`truncate ${list.detail}`}>{description}</div>
        </>
      ),
    },
    { key: "entity", title: t("entity.title"), width: "15%", ellipsis: true, dataIndex: "entity" },
    { key: "count", title: t("features"), width: 100, className: "numeric", render: (_, view) => view.features.length },
    { key: "data", title: t("data"), width: "20%", ellipsis: true, render: (_, view) => <DataLink view={view} /> },
    { key: "freshness", title: t("freshness"), width: 180, render: (_, view) => <FreshnessTag view={view} /> },
    {
      key: "last",
      title: t("materialized"),
      width: 150,
      render: (_, { freshness: { last_success_at: at } }) => (at ? <Time at={at} /> : "–"),
    },
  ];
  return <ListTable rowKey="name" columns={columns} dataSource={views} />;
}
