import type { TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { ListTable } from "@/runlist/ListTable";
import list from "@/runlist/runlist.module.css";
import { Sentence } from "@/ui/Sentence";
import { useCommonText } from "@/ui/text";
import { Actions, KeepButton } from "./Actions";
import { KindIcon, useKindName } from "./kinds";
import type { Workload } from "./queries";
import { useText } from "./text";
import { placeText, resourcesText, subjectText, useIdleText } from "./wording";
import { WorkloadPhase } from "./WorkloadPhase";
import styles from "./workloads.module.css";

export function WorkloadTable({ workloads, withOwner }: { workloads: Workload[]; withOwner?: boolean }) {
  const t = useText();
  const common = useCommonText();
  const columns: TableColumnsType<Workload> = [
    { key: "name", title: common("name"), width: "22%", render: (_, each) => <Name workload={each} /> },
    { key: "owner", title: t("owner"), width: 120, ellipsis: true, hidden: !withOwner, dataIndex: "owner" },
    { key: "state", title: t("state"), render: (_, each) => <State workload={each} /> },
    { key: "place", title: t("form.place"), width: "17%", render: (_, each) => <Where workload={each} /> },
    {
      key: "actions",
      title: <span className="offscreen">{common("more")}</span>,
      width: 206,
      render: (_, each) => <Actions workload={each} />,
    },
  ];
  return (
    <ListTable
      rowKey="id"
      columns={columns}
      dataSource={workloads}
      pagination={{ pageSize: 25, hideOnSinglePage: true, showSizeChanger: false }}
    />
  );
}

function Name({ workload }: { workload: Workload }) {
  const { id, project, name, kind } = workload;
  const about = [useKindName()(kind), subjectText(workload)?.replace(/^\/workspaces\//, "")]
    .filter(Boolean)
    .join(" · ");
  return (
    <div className={styles.named}>
      <KindIcon kind={kind} />
      <div>
        <div className={list.name}>
          <Link to={paths.workload(project, id)} className="truncate" title={name}>
            {name}
          </Link>
        </div>
        <div className={`truncate ${list.detail}`} title={about}>
          {about}
        </div>
      </div>
    </div>
  );
}

function State({ workload }: { workload: Workload }) {
  const idle = useIdleText(workload);
  const { phase, cause, is_warned: isWarned } = workload;
  return (
    <div className={styles.state}>
      <WorkloadPhase phase={phase} />
      <span className={list.detail} data-warned={isWarned} title={cause ?? undefined}>
        {cause ? <Sentence text={cause} /> : idle}
      </span>
      {isWarned && workload.is_mine && <KeepButton workload={workload} />}
    </div>
  );
}

function Where({ workload }: { workload: Workload }) {
  const place = [placeText(workload), resourcesText(workload)].filter(Boolean).join(" · ");
  const image = workload.way !== "process" && workload.image;
  return (
    <>
      <div className="truncate" title={place}>
        {place}
      </div>
      {image && (
        <div className={`truncate ${list.detail}`} title={image}>
          <span className="mono">{image.split("/").at(-1)}</span>
        </div>
      )}
    </>
  );
}
