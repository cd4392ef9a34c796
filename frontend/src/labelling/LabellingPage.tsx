import { PlusOutlined, SearchOutlined, TagsOutlined } from "@ant-design/icons";
import { Button, type TableColumnsType } from "antd";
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
import { Completion, DatasetLink } from "./marks";
import { NewProjectDialog } from "./NewProjectDialog";
import { type Labelling, useLabellings } from "./queries";
import { useText } from "./text";

export function LabellingPage() {
  const [t, needsRole, [address, change]] = [useText(), useNeedsRole(), useAddress()];
  const filter = { search: address.get("search") ?? "", cursor: address.get("cursor") ?? undefined };
  const labellings = useLabellings(filter);
  const create = (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => change({ new: "1" })} {...needsRole}>
      {t("create.title")}
    </Button>
  );
  const filtered = Boolean(filter.search || filter.cursor);
  return (
    <Page title={useAppText()("labelling")} description={t("list.description")} actions={create}>
      <Toolbar>
        <SearchBox value={filter.search} onChange={(search) => change({ search })} placeholder={t("list.search")} />
      </Toolbar>
      <div className="panel">
        <Loaded query={labellings}>
          {({ items, next_cursor: next }) => (
            <>
              {items.length > 0 && <LabellingTable labellings={items} />}
              {!items.length && filtered && <Empty icon={<SearchOutlined />} title={t("list.noMatch")} />}
              {!items.length && !filtered && (
                <Empty icon={<TagsOutlined />} title={t("list.empty")} description={t("list.emptyHelp")}>
                  {create}
                </Empty>
              )}
              <Pager cursor={filter.cursor} next={next} onChange={(cursor) => change({ cursor })} />
            </>
          )}
        </Loaded>
      </div>
      {address.has("new") && !needsRole.disabled && (
        <NewProjectDialog reference={address.get("dataset")} onClose={() => change({ new: null, dataset: null })} />
      )}
    </Page>
  );
}

function LabellingTable({ labellings }: { labellings: Labelling[] }) {
  const [t, common, project] = [useText(), useCommonText(), useProject().name];
  const columns: TableColumnsType<Labelling> = [
    {
      key: "name",
      title: common("name"),
      render: (_, { name, task, medium }) => (
        <>
          <div className={list.name}>
            <Link to={paths.labellingProject(project, name)} className="truncate" title={name}>
              {name}
            </Link>
          </div>
          <div className={list.detail}>{t(`kind.${task === "classes" ? medium : task}`)}</div>
        </>
      ),
    },
    {
      key: "dataset",
      title: t("dataset"),
      ellipsis: true,
      render: (_, { dataset }) => <DatasetLink reference={dataset} />,
    },
    { key: "labels", title: t("labels"), width: 90, className: "numeric", render: (_, { labels }) => labels.length },
    {
      key: "progress",
      title: t("progress"),
      width: 220,
      render: (_, { ready, counts }) =>
        ready ? <Completion counts={counts} /> : <span className="quiet">{t("notListed")}</span>,
    },
    { key: "created", title: t("created"), width: 150, render: (_, { created_at }) => <Time at={created_at} /> },
  ];
  return <ListTable rowKey="name" columns={columns} dataSource={labellings} />;
}
