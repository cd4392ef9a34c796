import { membersOf, type Step } from "./tree";
import type { RunNode } from "./types";

/** Those that call for attention come first. */
export const STATES = [
  "Failed",
  "Error",
  "Suspended",
  "Running",
  "Pending",
  "Succeeded",
  "Skipped",
  "Omitted",
  "Planned",
] as const;
export type State = (typeof STATES)[number];

export function stateOfNode(node: RunNode): State {
  if (awaitsApproval(node)) return "Suspended";
  return STATES.find((state) => state === node.phase) ?? "Pending";
}

export function stateOf(step: Step): State {
  if (step.node) return stateOfNode(step.node);
  const present = new Set(membersOf(step).map(stateOf));
  const unfinished = (["Running", "Suspended", "Pending"] as const).find((state) => present.has(state));
  return unfinished ?? STATES.find((state) => present.has(state)) ?? "Planned";
}

export function countByState(steps: readonly Step[]): [State, number][] {
  const counts = new Map<State, number>();
  for (const state of steps.map(stateOf)) counts.set(state, (counts.get(state) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => STATES.indexOf(a) - STATES.indexOf(b));
}

export function awaitsApproval(node: RunNode): boolean {
  return node.type === "Suspend" && node.phase === "Running" && !node.replaced && !isSearching(node);
}

/** A search is a suspend step that its study resumes. It also takes a run, whose reason may be such a step's. */
export function isSearching({ reason }: { reason: string | null }): boolean {
  return reason === "Searching";
}

export function hasFailed(subject: { phase: string }): boolean {
  return subject.phase === "Failed" || subject.phase === "Error";
}

/** In milliseconds since the epoch. It waits from `created`, and works from `started` to `finished`. */
export interface Span {
  created: number;
  started: number | undefined;
  finished: number | undefined;
}

export function spanOfNode(node: RunNode): Span {
  const parse = (time: string | null) => (time ? Date.parse(time) : undefined);
  const started = node.type === "Suspend" ? undefined : parse(node.started_at);
  return { created: Date.parse(node.created_at), started, finished: parse(node.finished_at) };
}

export function spanOf(step: Step): Span | undefined {
  if (step.node) return spanOfNode(step.node);
  const spans = step.children.flatMap((child) => spanOf(child) ?? []);
  if (!spans.length) return undefined;
  return spans.reduce((a, b) => ({
    created: Math.min(a.created, b.created),
    started: a.started && b.started ? Math.min(a.started, b.started) : (a.started ?? b.started),
    finished: a.finished && b.finished ? Math.max(a.finished, b.finished) : undefined,
  }));
}
