import { formatMetric } from "../numbers";
import type { Series } from "./queries";

/** Who logged the series: a task, or in a comparison a run. It looks the same in every chart. */
export interface Source {
  id: string;
  name: string;
  colour: string;
  dash: "solid" | "dashed" | "dotted";
  series: Series[];
}

export type Line = Omit<Source, "series"> & { series: Series };
export type Value = Series["values"][number];

const DASHES = ["solid", "dashed", "dotted"] as const;

export function dashOf(repetition: number): Source["dash"] {
  return DASHES[repetition % DASHES.length] as Source["dash"];
}

/** By the metric's name, in the order in which they were first logged. */
export function linesByMetric(sources: Source[]): Map<string, Line[]> {
  const charts = new Map<string, Line[]>();
  for (const source of sources) {
    for (const series of source.series) {
      charts.set(series.name, [...(charts.get(series.name) ?? []), { ...source, series }]);
    }
  }
  return charts;
}

export function formatValue(value: Value, format: Series["format"]): string {
  return formatMetric({ value: typeof value === "number" ? value : null, text: String(value) }, format);
}

/** What the scale cannot show leaves a gap. A point between two gaps is also a dot, or it would not be seen. */
export function pointsOf({ steps, values }: Series, logarithmic: boolean) {
  const drawn = values.map((value) => (typeof value === "number" && (!logarithmic || value > 0) ? value : null));
  const line = drawn.map((value, place) => [steps[place], value]);
  const dots = line.filter((_, place) => drawn[place] !== null && drawn[place - 1] == null && drawn[place + 1] == null);
  return { line, dots };
}

/** The place of the point nearest to a step, if the line reaches that far. Each line is thinned at its own steps. */
export function placeNear({ steps }: Series, step: number): number | undefined {
  const after = steps.findIndex((each) => each >= step);
  const [left, right] = [steps[after - 1], steps[after]];
  if (right === undefined || (left === undefined && right !== step)) return undefined;
  return left !== undefined && step - left < right - step ? after - 1 : after;
}

/** Labels of the axes are round numbers, which may be very large or small. */
export function formatTick(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e15)) return Number(value.toPrecision(6)).toExponential();
  if (size < 1e4) return String(Number(value.toPrecision(12)));
  return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 12 });
}
