import { type Folds, isOpen } from "./folding";
import { type Span, spanOf } from "./states";
import type { Step } from "./tree";
import type { RunEvent } from "./types";

export interface GanttRow {
  step: Step;
  depth: number;
}

/** Siblings go by their start, so that the chart reads as a cascade. Those that have not started come last. */
export function ganttRows(steps: readonly Step[], folds: Folds, depth = 0, rows: GanttRow[] = []): GanttRow[] {
  const dated = steps.map((step) => ({ step, at: spanOf(step)?.created ?? Number.MAX_SAFE_INTEGER }));
  for (const { step } of dated.sort((a, b) => a.at - b.at)) {
    rows.push({ step, depth });
    if (isOpen(step, folds)) ganttRows(step.children, folds, depth + 1, rows);
  }
  return rows;
}

/** A stretch between a run's end and its retry. */
export interface Pause {
  from: number;
  to: number;
}

export function pausesOf(events: readonly RunEvent[]): Pause[] {
  const pauses: Pause[] = [];
  let ended: number | undefined;
  for (const event of events) {
    if (event.node_id !== null) continue;
    if (event.type === "ended") ended = Date.parse(event.at);
    if (event.type === "retried" && ended) pauses.push({ from: ended, to: Date.parse(event.at) });
  }
  return pauses;
}

/** The time from `start` to `instant` in which the run was alive. A retry on the next day does not squeeze the chart. */
export function activeTime(start: number, instant: number, pauses: readonly Pause[]): number {
  const idle = pauses.map(({ from, to }) => Math.max(0, Math.min(to, instant) - Math.max(from, start)));
  return Math.max(
    0,
    idle.reduce((left, each) => left - each, instant - start),
  );
}

export interface Bar {
  offset: number;
  waited: number;
  worked: number;
}

/** In milliseconds from the run's start. */
export function barOf(span: Span, start: number, now: number, pauses: readonly Pause[]): Bar {
  const end = span.finished ?? now;
  return {
    offset: activeTime(start, span.created, pauses),
    waited: activeTime(span.created, span.started ?? end, pauses),
    worked: activeTime(span.started ?? end, end, pauses),
  };
}

const SECOND = 1000;
const ROUND_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * SECOND, count * 60 * SECOND]),
  ...[1, 2, 3, 6, 12, 24].map((hours) => hours * 3600 * SECOND),
].sort((a, b) => a - b);
const DAY = 86_400 * SECOND;

/** Round marks from 0, at most `most` steps of them. */
export function ticksFor(length: number, most: number): number[] {
  const step = ROUND_STEPS.find((each) => length / each <= most) ?? Math.ceil(length / most / DAY) * DAY;
  return Array.from({ length: Math.max(1, Math.ceil(length / step)) }, (_, index) => index * step);
}
