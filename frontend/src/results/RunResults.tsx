import { BarChartOutlined } from "@ant-design/icons";
import { Alert, Button } from "antd";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { type LogFolder, useLogFolders } from "@/notebooks/queries";
import { Empty, ErrorBoundary, Failure, Loading } from "@/ui/states";
import { type SeriesOf, TASKS_AT_ONCE, useSeries } from "./curves/queries";
import { RunCurves } from "./curves/RunCurves";
import { MetricTiles } from "./MetricTiles";
import { useMetrics, useVisualizations, type Metric, type ResultsOf, type TaskVisualizations } from "./queries";
import styles from "./results.module.css";
import { TensorBoardCard } from "./TensorBoardCard";
import { useText } from "./text";
import { VisualizationCard } from "./VisualizationCard";

interface Reported {
  task: string;
  metrics: Metric[];
  metricsProblem?: string;
  shown?: TaskVisualizations;
  logFolders: LogFolder[];
}

/** The metrics and visualisations of a run, or of one of its nodes. */
export function RunResults(props: ResultsOf & SeriesOf) {
  // While a refresh loads, the earlier results stay, and those must not be another node's.
  return <Results key={`${props.runId} ${props.nodeId} ${props.attempt}`} {...props} />;
}

function Results(props: ResultsOf & SeriesOf) {
  const t = useText();
  const metrics = useMetrics(props);
  const visualizations = useVisualizations(props);
  const logFolders = useLogFolders(props);
  const [mostLines, setMostLines] = useState(TASKS_AT_ONCE);
  const series = useSeries(props, mostLines);
  const logged = series.data?.tasks.length ? series.data : undefined;
  const visualized = visualizations.data?.pages.flatMap((page) => page.items) ?? [];
  const tasks = byTask(metrics.data, visualized, logFolders.data ?? []);
  const failed = [metrics, visualizations, logFolders, ...(series.data ? [] : [series])].find((query) => query.error);
  const loading = metrics.isPending || visualizations.isPending || series.isPending || logFolders.isPending;

  if (!tasks.size && !logged && !failed && !loading && !visualizations.hasNextPage) {
    return (
      <Empty icon={<BarChartOutlined />} title={t(props.nodeId ? "noneOfTask" : "none")} description={t("howTo")} />
    );
  }
  return (
    <div className={styles.results}>
      {logged && <RunCurves of={props} logged={logged} onMore={() => setMostLines(mostLines + TASKS_AT_ONCE)} />}
      {[...tasks].map(([nodeId, reported]) => (
        <TaskResults key={nodeId} runId={props.runId} reported={reported} named={!props.nodeId} />
      ))}
      {metrics.data?.truncated && <Alert showIcon type="info" title={t("moreMetrics")} />}
      {failed ? <Failure error={failed.error} onRetry={() => failed.refetch()} /> : loading && <Loading />}
      {visualizations.hasNextPage && (
        <Button loading={visualizations.isFetchingNextPage} onClick={() => void visualizations.fetchNextPage()}>
          {t("moreTasks")}
        </Button>
      )}
    </div>
  );
}

function TaskResults({ runId, reported, named }: { runId: string; reported: Reported; named: boolean }) {
  const t = useText();
  const { task, metrics, metricsProblem, shown, logFolders } = reported;
  const firstRoc = shown?.visualizations.find(({ content }) => content.type === "roc");
  const cards = shown?.visualizations.filter((each) => each.content.type !== "roc" || each === firstRoc) ?? [];
  return (
    <section className={styles.task} aria-label={task}>
      {named && <h2 className="truncate">{task}</h2>}
      {metrics.length > 0 && <MetricTiles metrics={metrics} />}
      {metricsProblem && (
        <Alert
          showIcon
          type="warning"
          className={styles.fault}
          title={t("metricsOf", { task })}
          description={metricsProblem}
        />
      )}
      {shown?.problem && (
        <Alert
          showIcon
          type="warning"
          className={styles.fault}
          title={t("visualizationsOf", { task })}
          description={shown.problem}
        />
      )}
      {cards.length + logFolders.length > 0 && (
        <div className={styles.cards}>
          {shown &&
            cards.map((visualization) => (
              <ErrorBoundary key={visualization.index}>
                <VisualizationCard runId={runId} task={shown} visualization={visualization} />
              </ErrorBoundary>
            ))}
          {logFolders.map((logs) => (
            <TensorBoardCard key={logs.folder} runId={runId} logs={logs} />
          ))}
        </div>
      )}
    </section>
  );
}

function byTask(
  metrics: Schemas["RunMetrics"] | undefined,
  visualized: TaskVisualizations[],
  logFolders: LogFolder[],
): Map<string, Reported> {
  const tasks = new Map<string, Reported>();
  function of({ node_id, task }: { node_id: string; task: string }): Reported {
    const reported = tasks.get(node_id) ?? { task, metrics: [], logFolders: [] };
    tasks.set(node_id, reported);
    return reported;
  }
  for (const metric of metrics?.metrics ?? []) of(metric).metrics.push(metric);
  for (const problem of metrics?.problems ?? []) of(problem).metricsProblem = problem.cause;
  for (const shown of visualized) if (shown.problem || shown.visualizations.length) of(shown).shown = shown;
  for (const logs of logFolders) of(logs).logFolders.push(logs);
  return tasks;
}
