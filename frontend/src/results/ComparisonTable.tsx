import { ArrowDownOutlined, ArrowUpOutlined, CloseOutlined } from "@ant-design/icons";
import { Button, Tooltip } from "antd";
import { useState, type CSSProperties, type ReactNode } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { formatDuration, runTitle } from "@/ui/format";
import { PhaseTag } from "@/ui/Phase";
import { Time } from "@/ui/time";
import styles from "./compare.module.css";
import { barLengths, bestOf, formatMetric, isLowerBetter } from "./numbers";
import type { Comparison } from "./queries";
import { seriesColour } from "./RocChart";
import { useText } from "./text";

const ABSENT = <span className="quiet">–</span>;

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

function Group(props: { title: string; note?: string | false; width: number; children: ReactNode }) {
  return (
    <tbody>
      <tr className={styles.group}>
        <th scope="rowgroup">{props.title}</th>
        <td colSpan={props.width}>{props.note}</td>
      </tr>
      {props.children}
    </tbody>
  );
}

function MetricRow({ metric }: { metric: Comparison["metrics"][number] }) {
  const t = useText();
  const [lower, setLower] = useState(isLowerBetter(metric.name));
  const values = metric.values.map((each) => each?.value ?? null);
  const [best, lengths] = [bestOf(values, lower), barLengths(values)];
  const short = metric.values.map((each) => each && formatMetric(each, metric.format));
  // Rounding must not make different values look equal.
  const blurred =
    new Set(short.filter((_, place) => values[place] !== null)).size <
    new Set(values.filter((value) => value !== null)).size;
  const direction = t(lower ? "compare.lower" : "compare.higher");
  return (
    <tr data-differs={metric.differs}>
      <th scope="row">
        <div className={styles.metricName}>
          <span>
            {metric.name}
            {metric.task && <small>{metric.task}</small>}
          </span>
          <Tooltip title={direction}>
            <Button
              type="text"
              size="small"
              aria-label={direction}
              icon={lower ? <ArrowDownOutlined /> : <ArrowUpOutlined />}
              onClick={() => setLower(!lower)}
            />
          </Tooltip>
        </div>
      </th>
      {metric.values.map((each, place) => {
        const isBest = best !== null && each?.value === best;
        return (
          <td key={place} title={each?.text} data-best={isBest}>
            <span className="numeric">{each ? (blurred ? each.text : short[place]) : ABSENT}</span>
            {isBest && <span className={styles.best}>{t("compare.best")}</span>}
            {metric.differs && values[place] !== null && <Bar length={lengths[place]} />}
          </td>
        );
      })}
    </tr>
  );
}

function ParameterRow({ parameter: { name, values, differs } }: { parameter: Comparison["parameters"][number] }) {
  const t = useText();
  return (
    <tr data-differs={differs}>
      <th scope="row">
        {name}
        {differs && <span className="offscreen"> ({t("compare.differs")})</span>}
      </th>
      {values.map((value, place) => (
        <td key={place}>
          <div className={`mono ${styles.value}`} data-changed={value !== values[0]}>
            {value === null ? ABSENT : value || <span className="quiet">{t("compare.emptyText")}</span>}
          </div>
        </td>
      ))}
    </tr>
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

function Bar({ length = 0 }: { length?: number }) {
  return (
    <div aria-hidden className={styles.bar}>
      <div style={{ width: `${100 * length}%` }} />
    </div>
  );
}
