import { Segmented } from "antd";
import { useMemo, useState, type CSSProperties } from "react";
import type { Schemas } from "@/api/client";
import { Chart, usePalette } from "@/ui/Chart";
import { Card } from "./Card";
import styles from "./matrix.module.css";
import { formatShare } from "./numbers";
import { useText } from "./text";

/** Beyond this, numbers no longer fit into the cells. */
const MOST_WITH_NUMBERS = 24;
const MOST_IN_HALF_A_ROW = 8;

interface Cell {
  count: number;
  share: number;
  /** From 0 to 1. */
  heat: number;
  description: string;
}
interface GridProps {
  labels: string[];
  cells: Cell[][];
  label: string;
}

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
const counts = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

export function ConfusionMatrix({ title, matrix }: { title: string; matrix: Schemas["ConfusionMatrix"] }) {
  const t = useText();
  const [scale, setScale] = useState<"counts" | "shares">("counts");
  const { labels } = matrix;
  const cells = useMemo(() => {
    const largest = Math.max(...matrix.counts.map((row) => Math.max(...row))) || 1;
    return matrix.counts.map((row, y) => {
      const total = sum(row) || 1;
      return row.map((count, x): Cell => {
        const share = count / total;
        const facts = { actual: labels[y], predicted: labels[x], amount: counts.format(count) };
        const description = count ? t("matrix.cell", { ...facts, share: formatShare(share) }) : "";
        return { count, share, heat: scale === "counts" ? count / largest : share, description };
      });
    });
  }, [matrix, labels, scale, t]);
  const total = sum(matrix.counts.map(sum));
  const correct = sum(matrix.counts.map((row, at) => row[at] ?? 0));
  const summary = t("matrix.summary", {
    correct: counts.format(correct),
    total: counts.format(total),
    share: formatShare(total && correct / total),
  });
  const options = (["counts", "shares"] as const).map((value) => ({ value, label: t(`matrix.${value}`) }));

  return (
    <Card
      title={title}
      wide={labels.length > MOST_IN_HALF_A_ROW}
      actions={
        <Segmented size="small" aria-label={t("matrix.scale")} options={options} value={scale} onChange={setScale} />
      }
    >
      {labels.length > MOST_WITH_NUMBERS ? (
        <HeatMap labels={labels} cells={cells} label={`${title}. ${summary}`} />
      ) : (
        <NumberGrid labels={labels} cells={cells} label={title} shares={scale === "shares"} />
      )}
      <p className={styles.summary}>{summary}</p>
    </Card>
  );
}

function NumberGrid({ labels, cells, label, shares }: GridProps & { shares: boolean }) {
  const t = useText();
  return (
    <div className={styles.frame} tabIndex={0}>
      <span className={styles.actual}>{t("matrix.actual")}</span>
      <table className={styles.matrix} aria-label={label} style={{ "--classes": labels.length } as CSSProperties}>
        <thead>
          <tr>
            <td />
            <th scope="colgroup" colSpan={labels.length} className={styles.predicted}>
              {t("matrix.predicted")}
            </th>
          </tr>
          <tr>
            <td />
            {labels.map((name) => (
              <th key={name} scope="col" title={name}>
                <div className="truncate">{name}</div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {cells.map((row, y) => (
            <tr key={y}>
              <th scope="row" title={labels[y]}>
                <div className="truncate">{labels[y]}</div>
              </th>
              {row.map(({ count, share, heat, description }, x) => (
                <td
                  key={x}
                  className="numeric"
                  title={description}
                  data-tone={count === 0 ? "none" : heat > 0.6 ? "strong" : "weak"}
                  data-correct={x === y}
                  style={{ "--heat": `${count && 10 + 90 * heat}%` } as CSSProperties}
                >
                  {shares ? formatShare(share) : counts.format(count)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function HeatMap({ labels, cells, label }: GridProps) {
  const t = useText();
  const colours = usePalette();
  const option = useMemo(() => {
    const axis = { type: "category", data: labels, nameLocation: "middle" };
    const axisLabel = { width: 90, overflow: "truncate" };
    const data = cells.flatMap((row, y) =>
      row.flatMap(({ count, heat, description }, x) => (count ? [{ value: [x, y, heat], description }] : [])),
    );
    return {
      grid: { top: 8, right: 8, bottom: 8, left: 8, outerBoundsMode: "same", outerBoundsContain: "all" },
      xAxis: { ...axis, name: t("matrix.predicted"), axisLabel: { ...axisLabel, rotate: 45 } },
      yAxis: { ...axis, name: t("matrix.actual"), axisLabel, inverse: true },
      visualMap: { show: false, min: 0, max: 1, inRange: { color: [colours["accent-soft"], colours.accent] } },
      tooltip: { formatter: (point: { data: Pick<Cell, "description"> }) => point.data.description },
      series: [{ type: "heatmap", data }],
    };
  }, [labels, cells, colours, t]);
  return <Chart option={option} label={label} height={680} />;
}
