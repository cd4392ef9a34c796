import { DeploymentUnitOutlined, SearchOutlined } from "@ant-design/icons";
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
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { AliasLinks, VersionLink } from "./marks";
import { type Model, useModels } from "./queries";
import { useRegisterButton } from "./RegisterDialog";
import { useText } from "./text";
import { useFrameworkName } from "./wording";

export function ModelsPage() {
  const t = useText();
  const [address, change] = useAddress();
  const [search, cursor] = [address.get("search") ?? "", address.get("cursor") ?? undefined];
  const models = useModels({ search, cursor });
  const register = useRegisterButton();
  const empty =
    search || cursor ? (
      <Empty icon={<SearchOutlined />} title={t("list.noMatch")}>
        <Button onClick={() => change({ search: null })}>{t("list.showAll")}</Button>
      </Empty>
    ) : (
      <Empty icon={<DeploymentUnitOutlined />} title={t("list.empty")} description={t("list.emptyHelp")}>
        {register.button}
      </Empty>
    );
  return (
    <Page title={useAppText()("models")} description={t("list.description")} actions={register.button}>
      <Toolbar>
        <SearchBox value={search} onChange={(text) => change({ search: text })} placeholder={t("list.search")} />
      </Toolbar>
      <div className="panel">
        <Loaded query={models}>
          {({ items, next_cursor }) => (
            <>
              {items.length ? <ModelTable models={items} /> : empty}
              <Pager cursor={cursor} next={next_cursor} onChange={(to) => change({ cursor: to })} />
            </>
          )}
        </Loaded>
      </div>
      {register.dialog}
    </Page>
  );
}

function ModelTable({ models }: { models: Model[] }) {
  const [t, common, frameworkName] = [useText(), useCommonText(), useFrameworkName()];
  const columns: TableColumnsType<Model> = [
    { key: "name", title: common("name"), render: (_, model) => <Name model={model} /> },
    {
      key: "newest",
      title: t("newest"),
      width: 100,
      render: (_, { latest }) => latest && <VersionLink version={latest} />,
    },
    {
      key: "framework",
      title: t("framework"),
      width: 150,
      render: (_, { latest }) => latest && frameworkName(latest.framework),
    },
    { key: "aliases", title: t("aliases"), width: "26%", render: (_, model) => <AliasLinks model={model} /> },
    { key: "count", title: t("versionCount"), width: 100, className: "numeric", dataIndex: "version_count" },
    { key: "changed", title: t("changed"), width: 150, render: (_, model) => <Time at={model.updated_at} /> },
  ];
  return <ListTable rowKey="name" columns={columns} dataSource={models} />;
}

function Name({ model: { name, description } }: { model: Model }) {
  return (
    <>
      <div className={list.name}>
        <Link to={paths.model(useProject().name, name)} className="truncate" title={name}>
          {name}
        </Link>
      </div>
      <div className={`truncate ${list.detail}`} title={description}>
        {description}
      </div>
    </>
  );
}
