import { ExperimentOutlined } from "@ant-design/icons";
import { Tooltip, type TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { formatMetric } from "@/results/numbers";
import { runTitle } from "@/ui/format";
import { phaseLook, PhaseTag } from "@/ui/Phase";
import { Sentence } from "@/ui/Sentence";
import { Duration, Time } from "@/ui/time";
import { usePipelineNames, type Run } from "./queries";
import styles from "./runlist.module.css";
import { useText } from "./text";

const SHOWN_METRICS = 2;
/** The server lists no more of a run. */
const LISTED_METRICS = 8;

/** A column that none of these runs would fill is left out. */
export function useRunColumns(runs: Run[]): TableColumnsType<Run> {
  const t = useText();
  return [
    { key: "state", title: t("column.state"), width: 120, render: (_, run) => <State run={run} /> },
    { key: "run", title: t("column.run"), render: (_, run) => <Name run={run} /> },
    {
      key: "metrics",
      title: t("column.metrics"),
      width: 210,
      hidden: !runs.some((run) => run.metrics.length),
      render: (_, run) => <Metrics metrics={run.metrics} />,
    },
    {
      key: "tasks",
      title: t("column.tasks"),
      width: 104,
      responsive: ["xl"],
      render: (_, run) => <Progress run={run} />,
    },
    {
      key: "duration",
      title: t("column.duration"),
      width: 108,
      render: (_, run) => <Duration from={run.started_at} to={run.finished_at} />,
    },
    {
      key: "created",
      title: t("column.created"),
      width: 140,
      render: (_, run) => (
        <>
          <Time at={run.created_at} />
          <div className={`truncate ${styles.detail}`} title={run.creator ?? undefined}>
            {run.creator}
          </div>
        </>
      ),
    },
  ];
}

function State({ run }: { run: Run }) {
  const t = useText();
  const wish = run.finished_at ? null : run.shutdown ? t("stopping") : run.suspended && t("suspended");
  return (
    <>
      <PhaseTag phase={run.phase} />
      {wish && <div className={styles.detail}>{wish}</div>}
      {!wish && run.queue && <div className={styles.detail}>{t("place", { place: run.queue.place })}</div>}
    </>
  );
}

function Name({ run }: { run: Run }) {
  const t = useText();
  const { "cubeyard/pipeline": pipelineId, "cubeyard/pipeline-version": version } = run.labels;
  const pipeline = usePipelineNames(run.project, !!pipelineId).data?.get(pipelineId ?? "");
  return (
    <>
      <div className={styles.name}>
        <Link to={paths.run(run.project, run.id)} className="truncate" title={runTitle(run)}>
          {runTitle(run)}
        </Link>
        {run.experiment && (
          <Link
            to={paths.runs(run.project, { experiment: run.experiment })}
            className={styles.experiment}
            title={run.experiment}
          >
            <ExperimentOutlined aria-label={t("column.experiment")} />
            <span className="truncate">{run.experiment}</span>
          </Link>
        )}
      </div>
      <div
        className={`truncate ${styles.detail}`}
        title={run.cause ? `${run.cause} ${run.next_step ?? ""}`.trim() : undefined}
      >
        <span className="mono">{run.id.slice(0, 8)}</span>
        {run.display_name && ` · ${run.name}`}
        {pipeline && version && ` · ${pipeline} v${version}`}
        {run.attempt > 1 && ` · ${t("attempt", { attempt: run.attempt })}`}
        {run.cause && " · "}
        {run.cause && (
          <span style={{ color: run.finished_at ? "var(--danger)" : "var(--warning)" }}>
            <Sentence text={run.cause} />
          </span>
        )}
      </div>
    </>
  );
}

function Progress({ run: { progress, phase } }: { run: Run }) {
  const t = useText();
  const { ended, total } = progress;
  return (
    <div role="img" aria-label={t("progress", progress)} title={t("progress", progress)}>
      <span className="numeric">
        {ended}
        <span className="quiet"> / {total}</span>
      </span>
      <div className={styles.bar}>
        <div style={{ width: `${total && (100 * ended) / total}%`, background: phaseLook(phase).colour }} />
      </div>
    </div>
  );
}

function Metrics({ metrics }: { metrics: Run["metrics"] }) {
  const more = metrics.length - SHOWN_METRICS;
  const line = (metric: Run["metrics"][number], index: number) => {
    const ambiguous = metrics.some((other) => other !== metric && other.name === metric.name);
    return (
      <div key={index} className={styles.metric}>
        <span className="truncate">{ambiguous ? `${metric.name} · ${metric.task}` : metric.name}</span>
        <b className="numeric truncate">{formatMetric(metric, metric.format)}</b>
      </div>
    );
  };
  return (
    <Tooltip title={metrics.length > 0 && metrics.map(line)} placement="left">
      <div className={styles.metrics}>
        <div>{metrics.slice(0, SHOWN_METRICS).map(line)}</div>
        <span className={styles.detail}>{more > 0 && `+${more}${metrics.length < LISTED_METRICS ? "" : "…"}`}</span>
      </div>
    </Tooltip>
  );
}
