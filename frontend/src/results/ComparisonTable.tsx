import { CloseOutlined } from "@ant-design/icons";
import { Button } from "antd";
import type { CSSProperties, ReactNode } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { formatDuration, runTitle } from "@/ui/format";
import { PhaseTag } from "@/ui/Phase";
import { Time } from "@/ui/time";
import styles from "./compare.module.css";
import { ABSENT, Bar, Group, MetricRow, ParameterRow } from "./comparisonRows";
import { barLengths } from "./numbers";
import type { Comparison } from "./queries";
import { seriesColour } from "./RocChart";
import { useText } from "./text";

/** Runs of a file with a fixed name all bear that name, so those get the start of their id too. */
export function distinctNames(runs: Comparison["runs"]): string[] {
  return runs.map((run) => {
    const title = runTitle(run);
    const shared = runs.some((other) => other !== run && runTitle(other) === title);
    return shared ? `${title} (${run.id.slice(0, 8)})` : title;
  });
}

interface ComparisonTableProps {
  comparison: Comparison;
  onlyDifferences: boolean;
  onRemove: (id: string) => void;
}

export function ComparisonTable({ comparison, onlyDifferences, onRemove }: ComparisonTableProps) {
  const t = useText();
  const { runs, parameters, metrics, seconds, tasks } = comparison;
  const names = distinctNames(runs);
  const shown = <Row extends { differs: boolean }>(rows: Row[]) =>
    rows.filter((row) => row.differs || !onlyDifferences);
  function note(rows: { differs: boolean }[], none: string) {
    const count = rows.length - shown(rows).length;
    return rows.length ? count > 0 && t("compare.allEqual", { count }) : none;
  }

  return (
    <div className={`panel ${styles.scroller}`} tabIndex={0}>
      <table
        className={styles.table}
        aria-label={t("compare.title")}
        style={{ "--runs": runs.length } as CSSProperties}
      >
        <thead>
          <tr>
            <td />
            {runs.map((run, place) => (
              <th key={run.id} scope="col">
                <div className={styles.run}>
                  <i aria-hidden style={{ background: seriesColour(place) }} />
                  <Link to={paths.run(run.project, run.id)} title={names[place]}>
                    {names[place]}
                  </Link>
                  <Button
                    type="text"
                    size="small"
                    icon={<CloseOutlined />}
                    aria-label={t("compare.remove", { name: names[place] })}
                    onClick={() => onRemove(run.id)}
                  />
                </div>
                <div className={styles.about}>
                  <PhaseTag phase={run.phase} />
                  <Time at={run.created_at} />
                </div>
              </th>
            ))}
          </tr>
        </thead>
        <Group title={t("metrics")} note={note(metrics, t("compare.noMetrics"))} width={runs.length}>
          {shown(metrics).map((metric) => (
            <MetricRow key={`${metrics.indexOf(metric)} ${metric.name}`} metric={metric} />
          ))}
        </Group>
        <Group title={t("compare.parameters")} note={note(parameters, t("compare.noParameters"))} width={runs.length}>
          {shown(parameters).map((parameter) => (
            <ParameterRow key={parameter.name} parameter={parameter} />
          ))}
        </Group>
        <Group title={t("compare.durations")} width={runs.length}>
          <DurationRow name={<strong>{t("compare.wholeRun")}</strong>} seconds={seconds} />
          {tasks.map((task) => (
            <DurationRow key={task.task} name={task.task} seconds={task.seconds} />
          ))}
        </Group>
      </table>
    </div>
  );
}

function DurationRow({ name, seconds }: { name: ReactNode; seconds: (number | null)[] }) {
  const lengths = barLengths(seconds);
  return (
    <tr>
      <th scope="row">{name}</th>
      {seconds.map((each, place) => (
        <td key={place}>
          <span className="numeric">{each === null ? ABSENT : formatDuration(each * 1000)}</span>
          {each !== null && <Bar length={lengths[place]} />}
        </td>
      ))}
    </tr>
  );
}
