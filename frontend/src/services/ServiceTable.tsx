import type { TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { Sentence } from "@/ui/Sentence";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { ServiceState, Split, Subject } from "./marks";
import type { ServiceSummary } from "./queries";
import styles from "./services.module.css";
import { useText } from "./text";

export function ServiceTable({ services }: { services: ServiceSummary[] }) {
  const [t, common] = [useText(), useCommonText()];
  const columns: TableColumnsType<ServiceSummary> = [
    { key: "name", title: common("name"), width: "20%", render: (_, each) => <Name service={each} /> },
    { key: "state", title: t("state"), render: (_, each) => <State service={each} /> },
    { key: "serves", title: t("serves"), width: "22%", render: (_, each) => <Serves service={each} /> },
    {
      key: "replicas",
      title: t("replicas.title"),
      width: 100,
      className: "numeric",
      render: (_, each) => `${each.ready_replicas} / ${each.wanted_replicas}`,
    },
    { key: "deployed", title: t("deployed"), width: 150, render: (_, each) => <Time at={each.latest.created_at} /> },
  ];
  return <ListTable rowKey="name" columns={columns} dataSource={services} />;
}

function Name({ service: { project, name, description } }: { service: ServiceSummary }) {
  return (
    <>
      <div className={list.name}>
        <Link to={paths.service(project, name)} className="truncate" title={name}>
          {name}
        </Link>
      </div>
      <div className={`truncate ${list.detail}`} title={description}>
        {description}
      </div>
    </>
  );
}

function State({ service: { state, cause, failed_rollout: failure } }: { service: ServiceSummary }) {
  const words = failure?.message ?? cause ?? "";
  return (
    <div className={styles.state}>
      <ServiceState state={state} />
      <span className={list.detail} data-failed={Boolean(failure)} title={words}>
        <Sentence text={words} />
      </span>
    </div>
  );
}

function Serves({ service: { current, revisions } }: { service: ServiceSummary }) {
  const others = revisions.filter(({ number }) => number !== current.number).length;
  return (
    <>
      <div className={styles.serves}>
        <span className="truncate">
          <Subject revision={current} />
        </span>
        {others > 0 && <span className="quiet">+{others}</span>}
      </div>
      {others > 0 && <Split revisions={revisions} />}
    </>
  );
}
