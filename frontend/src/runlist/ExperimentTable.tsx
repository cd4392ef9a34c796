import { MoreOutlined } from "@ant-design/icons";
import { App, Button, Dropdown, Table, type TableColumnsType } from "antd";
import { Link } from "react-router";
import { api, unwrap } from "@/api/client";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { useReportError } from "@/ui/errors";
import { runTitle } from "@/ui/format";
import { PhaseIcon, phaseLook } from "@/ui/Phase";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { useChange, type Experiment } from "./queries";
import styles from "./runlist.module.css";
import { useText } from "./text";

const ROUTE = "/api/v1/projects/{project}/experiments/{experiment}";
const BAR_ORDER = ["Succeeded", "Failed", "Error", "Running", "Pending"] as const;

interface ExperimentTableProps {
  experiments: Experiment[];
  onEdit: (experiment: Experiment) => void;
}

export function ExperimentTable({ experiments, onEdit }: ExperimentTableProps) {
  const t = useText();
  const common = useCommonText();
  const project = useProject().name;
  const columns: TableColumnsType<Experiment> = [
    {
      key: "name",
      title: common("name"),
      render: (_, { name, description }) => (
        <>
          <div className={styles.name}>
            <Link to={paths.runs(project, { experiment: name })} className="truncate" title={name}>
              {name}
            </Link>
          </div>
          <div className={`truncate ${styles.detail}`} title={description}>
            {description}
          </div>
        </>
      ),
    },
    { key: "runs", title: t("runs"), width: 200, render: (_, experiment) => <Outcomes experiment={experiment} /> },
    {
      key: "last",
      title: t("experiments.lastRun"),
      width: 280,
      render: (_, { last_run: run }) =>
        run && (
          <>
            <Link to={paths.run(project, run.id)} className={styles.lastRun}>
              <PhaseIcon phase={run.phase} />
              <span className="truncate">{runTitle(run)}</span>
            </Link>
            <div className={styles.detail}>
              <Time at={run.created_at} />
            </div>
          </>
        ),
    },
    { key: "created", title: t("experiments.created"), width: 140, render: (_, each) => <Time at={each.created_at} /> },
    {
      key: "actions",
      title: <span className="offscreen">{common("more")}</span>,
      width: 56,
      render: (_, experiment) => <Actions experiment={experiment} onEdit={() => onEdit(experiment)} />,
    },
  ];
  return (
    <Table
      size="middle"
      rowKey="id"
      tableLayout="fixed"
      className={styles.list}
      scroll={{ x: 860 }}
      columns={columns}
      dataSource={experiments}
      pagination={{ pageSize: 25, hideOnSinglePage: true, showSizeChanger: false }}
    />
  );
}

function Outcomes({ experiment: { run_count, runs_by_phase } }: { experiment: Experiment }) {
  const t = useText();
  const common = useCommonText();
  if (!run_count) return <span className="quiet">{t("experiments.noRuns")}</span>;
  const present = BAR_ORDER.filter((phase) => runs_by_phase[phase]);
  const spoken = present.map((phase) => `${common(`phase.${phase}`)} ${runs_by_phase[phase]}`).join(" · ");
  return (
    <div title={spoken}>
      <span className="numeric">{run_count.toLocaleString("en")}</span>
      <div role="img" aria-label={spoken} className={`${styles.bar} ${styles.outcomes}`}>
        {present.map((phase) => (
          <div key={phase} style={{ flexGrow: runs_by_phase[phase], background: phaseLook(phase).colour }} />
        ))}
      </div>
    </div>
  );
}

function Actions({ experiment: { name, archived }, onEdit }: { experiment: Experiment; onEdit: () => void }) {
  const t = useText();
  const common = useCommonText();
  const { modal } = App.useApp();
  const onError = useReportError();
  const mayChange = useCan("developer");
  const params = { path: { project: useProject().name, experiment: name } };
  const archive = useChange(() => unwrap(api.PUT(ROUTE, { params, body: { archived: !archived } })));
  const remove = useChange(() => unwrap(api.DELETE(ROUTE, { params })));

  function confirmDeletion() {
    modal.confirm({
      title: t("experiments.deleteTitle", { name }),
      content: t("experiments.deleteEffect"),
      okText: common("delete"),
      okButtonProps: { danger: true },
      onOk: () => remove.mutateAsync(undefined).catch(onError),
    });
  }

  const items = [
    { key: "edit", label: common("edit"), onClick: onEdit },
    {
      key: "archive",
      label: t(archived ? "experiments.restore" : "experiments.archive"),
      onClick: () => archive.mutate(undefined, { onError }),
    },
    { key: "delete", label: common("delete"), danger: true, onClick: confirmDeletion },
  ];
  return (
    <Dropdown autoFocus menu={{ items }} trigger={["click"]} placement="bottomRight" disabled={!mayChange}>
      <Button type="text" icon={<MoreOutlined />} aria-label={t("experiments.actions", { name })} />
    </Dropdown>
  );
}
