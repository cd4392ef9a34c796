import type { Schemas } from "@/api/client";
import { SERIES } from "@/app/palette";
import { formatNumber } from "@/monitoring/amounts";

export type Traffic = Schemas["TrafficView"];
export type Figure = "requests_per_second" | "error_percent" | "p50_ms" | "p95_ms" | "p99_ms";

/** A revision has one colour everywhere. */
export function colourOf(revision: number): string {
  return SERIES[(revision - 1) % SERIES.length] as string;
}

export function formatFigure(figure: Figure, value: number | null): string {
  if (value === null || figure === "requests_per_second") return formatNumber(value);
  if (figure === "error_percent") return `${formatNumber(value)}%`;
  return value < 1000 ? `${formatNumber(value)} ms` : `${formatNumber(value / 1000)} s`;
}

/** A point without neighbours is marked, since no line would show it. */
export function pointsOf(points: readonly Schemas["TrafficPoint"][], figure: Figure) {
  const isBlank = (at: number) => points[at]?.[figure] == null;
  return points.map((point, at) => ({
    value: [Date.parse(point.at), point[figure]] as const,
    symbolSize: isBlank(at - 1) && isBlank(at + 1) ? 5 : 0,
  }));
}

/** Null leaves it to the chart, which would give a line of zeros odd steps, and an error rate more than 100%. */
export function topOf(figure: Figure, highest: number): number | null {
  if (figure === "error_percent" && highest > 80) return 100;
  return highest > 0 ? null : 3;
}
