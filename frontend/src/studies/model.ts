import type { Schemas } from "@/api/client";
import { formatMetric } from "@/results/numbers";

export type Study = Schemas["StudyView"];
export type StudySummary = Schemas["StudySummary"];
export type Trial = Schemas["TrialView"];
export type Objective = Schemas["ObjectiveView"];
export type Score = Trial["values"][number] | undefined;

export const STUDY_STATES = ["running", "paused", "stopping", "succeeded", "failed", "stopped"] as const;
export const TRIAL_STATES = ["succeeded", "pruned", "failed", "stopped", "running", "pending"] as const;

export function hasEnded({ finished_at }: StudySummary): boolean {
  return finished_at !== null;
}

export function endedTrials({ counts }: StudySummary): number {
  return counts.total - counts.running - counts.pending;
}

/** By number, which counts from 0 without gaps. */
export function withChanges(trials: readonly Trial[], changed: readonly Trial[]): Trial[] {
  const all = [...trials];
  for (const trial of changed.toSorted((one, other) => one.number - other.number)) all[trial.number] = trial;
  return all;
}

export function finite(score: Score): number | undefined {
  return typeof score === "number" ? score : undefined;
}

export function formatScore(score: Score): string {
  return score == null ? "–" : formatMetric({ value: finite(score) ?? null, text: String(score) });
}

export const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** A sampled fraction has 17 digits, of which a table shows four. Whole numbers and other texts stay as they are. */
export function formatParameter(text: string): string {
  return text.length > 9 && NUMBER.test(text) && /[.e]/i.test(text) && Number.isFinite(Number(text))
    ? formatMetric({ value: Number(text), text })
    : text;
}

/** Names are the user's, so `constructor` must not find what every object inherits. */
export function own<Value>(record: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

/** In the order in which they first appear. In an outside study, trials need not all have the same. */
export function namesIn(trials: readonly Trial[], field: "parameters" | "metrics"): string[] {
  const names = new Set<string>();
  for (const trial of trials) for (const name in trial[field]) names.add(name);
  return [...names];
}

export function isBetter({ direction }: Objective, value: number, than: number): boolean {
  return direction === "minimize" ? value < than : value > than;
}

/** The trials that succeeded with a better value than all before them, as [number, value]. */
export function records(trials: readonly Trial[], objective: Objective, index: number): [number, number][] {
  const found: [number, number][] = [];
  for (const { number, state, values } of trials) {
    const [value, best] = [finite(values[index]), found.at(-1)?.[1]];
    if (state !== "succeeded" || value === undefined) continue;
    if (best === undefined || isBetter(objective, value, best)) found.push([number, value]);
  }
  return found;
}
