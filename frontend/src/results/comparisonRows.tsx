import { ArrowDownOutlined, ArrowUpOutlined } from "@ant-design/icons";
import { Button, Tooltip } from "antd";
import { useState, type ReactNode } from "react";
import styles from "./compare.module.css";
import { barLengths, bestOf, formatMetric, isLowerBetter, type Measured } from "./numbers";
import type { Comparison } from "./queries";
import { useText } from "./text";

export const ABSENT = <span className="quiet">–</span>;

export function Group(props: { title: string; note?: string | false; width: number; children: ReactNode }) {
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

interface ComparedMetric {
  name: string;
  task?: string | null;
  format?: "RAW" | "PERCENTAGE";
  values: (Measured | null)[];
  differs: boolean;
}

export function MetricRow({ metric }: { metric: ComparedMetric }) {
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

export function ParameterRow({
  parameter: { name, values, differs },
}: {
  parameter: Comparison["parameters"][number];
}) {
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

export function Bar({ length = 0 }: { length?: number }) {
  return (
    <div aria-hidden className={styles.bar}>
      <div style={{ width: `${100 * length}%` }} />
    </div>
  );
}
