import { Table, type TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { formatDuration } from "@/ui/format";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { StateMark, TrialBar, useProgressText } from "./marks";
import { formatScore, type StudySummary } from "./model";
import { StudyMenu } from "./StudyActions";
import styles from "./studies.module.css";
import { useSamplerName, useText } from "./text";

export function StudyTable({ studies }: { studies: StudySummary[] }) {
  const [t, common, progress, samplerName] = [useText(), useCommonText(), useProgressText(), useSamplerName()];
  const columns: TableColumnsType<StudySummary> = [
    {
      key: "name",
      title: common("name"),
      render: (_, { id, project, name, sampler, task }) => (
        <div className={styles.stack}>
          <Link to={paths.study(project, id)} title={name} className={`${styles.name} truncate`}>
            {name}
          </Link>
          <small className="truncate">
            {samplerName(sampler)}
            {task && ` · ${t("inRun", { name: task.run_name })}`}
          </small>
        </div>
      ),
    },
    {
      key: "state",
      title: t("stateColumn"),
      width: 130,
      render: (_, { state, cause }) => (
        <span title={cause ?? undefined}>
          <StateMark state={state} />
        </span>
      ),
    },
    {
      key: "trials",
      title: t("trials.title"),
      width: 200,
      render: (_, study) => (
        <div className={styles.progressCell}>
          <small className="numeric">{progress(study)}</small>
          <TrialBar study={study} />
        </div>
      ),
    },
    {
      key: "best",
      title: t("best.title"),
      width: 220,
      render: (_, { objectives, best_trial: best }) => (
        <div className={styles.stack}>
          <span className="numeric truncate">{best?.values.map(formatScore).join(" · ") ?? "–"}</span>
          <small className="truncate">{objectives.map(({ metric }) => metric).join(" · ")}</small>
        </div>
      ),
    },
    {
      key: "duration",
      title: t("duration"),
      width: 120,
      render: (_, study) => <span className="numeric">{formatDuration(study.elapsed_seconds * 1000)}</span>,
    },
    {
      key: "created",
      title: t("created"),
      width: 140,
      render: (_, { created_at, creator }) => (
        <div className={styles.stack}>
          <Time at={created_at} />
          <small className="truncate">{creator}</small>
        </div>
      ),
    },
    {
      key: "actions",
      title: <span className="offscreen">{common("more")}</span>,
      width: 60,
      render: (_, study) => <StudyMenu study={study} inList />,
    },
  ];
  return (
    <Table
      rowKey="id"
      size="medium"
      className="padded"
      tableLayout="fixed"
      scroll={{ x: 1040 }}
      pagination={false}
      columns={columns}
      dataSource={studies}
    />
  );
}
