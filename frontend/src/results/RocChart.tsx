import { useMemo, useState } from "react";
import type { Schemas } from "@/api/client";
import { SERIES } from "@/app/palette";
import { Chart, usePalette } from "@/ui/Chart";
import type { Visualization } from "./queries";
import styles from "./results.module.css";
import { useText } from "./text";

export type Curve = Schemas["RocCurve"] & {
  colour?: string;
};
interface Hovered {
  seriesName: string;
  value: [number, number, string];
}

const DASHES = ["solid", "dashed", "dotted"] as const;

export function seriesColour(index: number): string {
  return SERIES[index % SERIES.length] as string;
}

/** The curves of all these visualisations, for one chart. Titles tell them apart if there are several. */
export function curvesOf(visualizations: Visualization[]): Curve[] {
  const charts = visualizations.flatMap(({ title, content }) => (content.type === "roc" ? [{ title, content }] : []));
  return charts.flatMap(({ title, content }) =>
    content.curves.map((curve) => {
      const name = [charts.length > 1 && title, curve.name].filter(Boolean).join(" · ");
      return { ...curve, name: name || null };
    }),
  );
}

export function RocChart({ curves, height = 320 }: { curves: Curve[]; height?: number }) {
  const t = useText();
  const colours = usePalette();
  const [hidden, setHidden] = useState<ReadonlySet<string>>(new Set());
  const lines = useMemo(() => {
    const used = new Map<string, number>();
    return curves.map((curve, index) => {
      const colour = curve.colour ?? seriesColour(index);
      const repetition = used.get(colour) ?? 0;
      used.set(colour, repetition + 1);
      const name = curve.name ?? (curves.length > 1 ? t("roc.curve", { number: index + 1 }) : "");
      return { ...curve, id: `${index} ${name}`, name, colour, dash: DASHES[repetition % DASHES.length] };
    });
  }, [curves, t]);

  const option = useMemo(() => {
    const axis = { type: "value", min: 0, max: 1, interval: 0.2, nameLocation: "middle" };
    const describe = ({ seriesName, value: [fpr, tpr, threshold] }: Hovered) =>
      [
        lines.length > 1 && seriesName,
        `${t("roc.fpr")}  ${fpr.toFixed(3)}`,
        `${t("roc.tpr")}  ${tpr.toFixed(3)}`,
        threshold && `${t("roc.threshold")}  ${threshold}`,
      ]
        .filter(Boolean)
        .join("\n");
    const chance = { color: colours["line-strong"], type: "dashed", width: 1 };
    return {
      grid: { top: 10, right: 14, bottom: 44, left: 52 },
      xAxis: { ...axis, name: t("roc.fpr"), nameGap: 28 },
      yAxis: { ...axis, name: t("roc.tpr"), nameGap: 36 },
      tooltip: { trigger: "axis", formatter: (points: Hovered[]) => lastOfEach(points).map(describe).join("\n\n") },
      series: [
        {
          type: "line",
          data: [
            [0, 0],
            [1, 1],
          ],
          symbol: "none",
          silent: true,
          lineStyle: chance,
          tooltip: { show: false },
        },
        ...lines
          .filter(({ id }) => !hidden.has(id))
          .map(({ name, points, colour, dash }) => ({
            type: "line",
            name,
            color: colour,
            data: [[0, 0, ""], ...points.map(({ fpr, tpr, threshold }) => [fpr, tpr, threshold ?? ""]), [1, 1, ""]],
            showSymbol: false,
            clip: false,
            lineStyle: { width: 2, type: dash },
            areaStyle: lines.length === 1 ? { opacity: 0.08 } : undefined,
          })),
      ],
    };
  }, [lines, hidden, colours, t]);

  function toggle(id: string) {
    setHidden(new Set(hidden.has(id) ? [...hidden].filter((each) => each !== id) : [...hidden, id]));
  }

  const spoken = lines.map(({ name, auc }) => `${name} AUC ${auc.toFixed(4)}`.trim()).join("; ");
  return (
    <div className={styles.roc}>
      <Chart option={option} label={t("roc.label", { curves: spoken })} height={height} />
      <ul className={styles.legend}>
        {lines.map(({ id, name, auc, colour, dash }) => (
          <li key={id}>
            <button type="button" aria-pressed={!hidden.has(id)} onClick={() => toggle(id)} title={name}>
              <i aria-hidden style={{ borderTopColor: colour, borderTopStyle: dash }} />
              {name && <span className="truncate">{name}</span>}
              <b className="numeric">AUC {auc.toFixed(4)}</b>
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** A vertical stretch has many points at one rate, and its top is the one that matters. */
function lastOfEach(points: Hovered[]): Hovered[] {
  return [...new Map(points.map((point) => [point.seriesName, point])).values()].slice(0, 4);
}
