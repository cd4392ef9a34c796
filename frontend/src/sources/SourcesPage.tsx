import { ApiOutlined, PlusOutlined } from "@ant-design/icons";
import { Button, type TableColumnsType } from "antd";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useText as useAppText } from "@/app/text";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { Page } from "@/ui/Page";
import { useNeedsRole } from "@/ui/role";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { KINDS } from "./drafts";
import { type Source, useSources } from "./queries";
import { SourceDialog } from "./SourceDialog";
import { useText } from "./text";

export function SourcesPage() {
  const [t, project, navigate] = [useText(), useProject().name, useNavigate()];
  const [isAdding, setAdding] = useState(false);
  const add = (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setAdding(true)} {...useNeedsRole()}>
      {t("add")}
    </Button>
  );
  return (
    <Page title={useAppText()("sources")} description={t("list.description")} actions={add}>
      <div className="panel">
        <Loaded query={useSources()}>
          {(sources) =>
            sources.length ? (
              <SourceTable sources={sources} />
            ) : (
              <Empty icon={<ApiOutlined />} title={t("list.empty")} description={t("list.emptyHelp")}>
                {add}
              </Empty>
            )
          }
        </Loaded>
      </div>
      {isAdding && (
        <SourceDialog onClose={() => setAdding(false)} onSaved={(name) => void navigate(paths.source(project, name))} />
      )}
    </Page>
  );
}

function SourceTable({ sources }: { sources: Source[] }) {
  const [t, common, project] = [useText(), useCommonText(), useProject().name];
  const columns: TableColumnsType<Source> = [
    {
      key: "name",
      title: common("name"),
      render: (_, { name, description }) => (
        <>
          <Link to={paths.source(project, name)} className={list.name} title={name}>
            <span className="truncate">{name}</span>
          </Link>
          <div className={`truncate ${list.detail}`} title={description}>
            {description}
          </div>
        </>
      ),
    },
    { key: "kind", title: t("field.kind"), width: 170, render: (_, { kind }) => KINDS[kind] },
    {
      key: "place",
      title: t("list.place"),
      width: "34%",
      ellipsis: true,
      render: (_, { place }) => (
        <span className="mono" title={place}>
          {place}
        </span>
      ),
    },
    { key: "changed", title: t("list.changed"), width: 150, render: (_, source) => <Time at={source.updated_at} /> },
  ];
  return <ListTable rowKey="id" columns={columns} dataSource={sources} />;
}
