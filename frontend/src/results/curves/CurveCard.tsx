import { Checkbox } from "antd";
import { useMemo, useState } from "react";
import { Chart } from "@/ui/Chart";
import { Card } from "../Card";
import shared from "../results.module.css";
import { useText } from "../text";
import styles from "./curves.module.css";
import { formatTick, formatValue, type Line, placeNear, pointsOf, type Value } from "./lines";

const LINES_IN_A_TOOLTIP = 10;
const NAME_IN_A_TOOLTIP = 32;

interface CurveCardProps {
  name: string;
  lines: Line[];
  /** The legend names who logged each line. */
  named: boolean;
  hidden: ReadonlySet<string>;
  onToggle: (id: string) => void;
}

export function CurveCard({ name, lines, named, hidden, onToggle }: CurveCardProps) {
  const t = useText();
  const [logarithmic, setLogarithmic] = useState(false);
  const format = lines.every(({ series }) => series.format === "PERCENTAGE") ? "PERCENTAGE" : "RAW";

  const option = useMemo(() => {
    const shown = lines.filter(({ id }) => !hidden.has(id));
    function describe([hovered]: { axisValue: number }[]) {
      const step = hovered?.axisValue ?? 0;
      const rows = shown.flatMap(({ name, series }) => {
        const place = placeNear(series, step);
        if (place === undefined) return [];
        const at = series.steps[place] === step ? "" : ` (${t("curves.at", { step: series.steps[place] })})`;
        const who = named ? `${name.length > NAME_IN_A_TOOLTIP ? `${name.slice(0, NAME_IN_A_TOOLTIP)}…` : name}  ` : "";
        return [who + formatValue(series.values[place] as Value, format) + at];
      });
      const rest = rows.length > LINES_IN_A_TOOLTIP ? ["…"] : [];
      return [t("curves.step", { step }), ...rows.slice(0, LINES_IN_A_TOOLTIP), ...rest].join("\n");
    }
    const lastStep = Math.max(...shown.map(({ series }) => series.steps.at(-1) ?? 0));
    const tick = (value: number) => (format === "RAW" ? formatTick(value) : `${formatTick(value * 100)}%`);
    return {
      grid: { top: 10, right: 16, bottom: 24, left: 48 },
      xAxis: {
        type: "value",
        min: "dataMin",
        max: ({ min, max }: { min: number; max: number }) => Math.max(max, min + 1),
        minInterval: 1,
        splitLine: { show: false },
        axisLine: { onZero: false },
        axisLabel: { formatter: formatTick, hideOverlap: true, showMaxLabel: lastStep < 100 },
      },
      yAxis: {
        type: logarithmic ? "log" : "value",
        scale: true,
        splitNumber: 4,
        axisLine: { show: false },
        axisLabel: { formatter: tick },
      },
      tooltip: { trigger: "axis", formatter: describe },
      series: shown.flatMap(({ series, colour, dash }) => {
        const { line, dots } = pointsOf(series, logarithmic);
        const look = { type: "line", color: colour, symbol: "circle", symbolSize: 6, clip: false, silent: true };
        return [
          { ...look, data: line, showSymbol: false, lineStyle: { width: line.length > 200 ? 1.25 : 2, type: dash } },
          { ...look, data: dots, lineStyle: { width: 0 } },
        ];
      }),
    };
  }, [lines, hidden, named, format, logarithmic, t]);

  const ends = lines.map(({ series, ...line }) => ({
    ...line,
    value: formatValue(series.values.at(-1) as Value, format),
    at: t("curves.at", { step: series.steps.at(-1) }),
    gaps: series.values.some((value) => typeof value !== "number"),
  }));
  const spoken = ends.map((end) => `${named ? `${end.name}: ` : ""}${end.value} ${end.at}`).join("; ");
  const scale = (
    <Checkbox className={styles.scale} checked={logarithmic} onChange={({ target }) => setLogarithmic(target.checked)}>
      {t("curves.logarithmic")}
    </Checkbox>
  );
  return (
    <Card title={name} actions={scale}>
      <Chart option={option} label={t("curves.label", { name, lines: spoken })} height={220} />
      <ul className={`${shared.legend} ${styles.legend}`}>
        {ends.map(({ id, name, colour, dash, value, at }) => (
          <li key={id}>
            <button type="button" aria-pressed={!hidden.has(id)} onClick={() => onToggle(id)} title={`${name} ${at}`}>
              <i aria-hidden style={{ borderTopColor: colour, borderTopStyle: dash }} />
              {named && <span className="truncate">{name}</span>}
              <b className="numeric">{value}</b>
              {ends.length === 1 && <span className={`${styles.at} quiet numeric`}>{at}</span>}
            </button>
          </li>
        ))}
      </ul>
      {ends.some(({ gaps }) => gaps) && <p className={styles.gaps}>{t("curves.gaps")}</p>}
    </Card>
  );
}
