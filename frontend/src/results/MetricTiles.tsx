import type { CSSProperties } from "react";
import { formatMetric, type Measured } from "./numbers";
import type { Metric } from "./queries";
import styles from "./results.module.css";
import { useText } from "./text";

export function MetricTiles({ metrics }: { metrics: (Measured & Pick<Metric, "name" | "format">)[] }) {
  return (
    <dl
      className={styles.tiles}
      aria-label={useText()("metrics")}
      style={{ "--tiles": metrics.length } as CSSProperties}
    >
      {metrics.map((metric) => (
        <div key={metric.name} className={`panel ${styles.tile}`} data-unusable={metric.value === null}>
          <dt className="truncate" title={metric.name}>
            {metric.name}
          </dt>
          <dd className="numeric" title={metric.text} data-long={formatMetric(metric, metric.format).length > 10}>
            {formatMetric(metric, metric.format)}
          </dd>
        </div>
      ))}
    </dl>
  );
}
