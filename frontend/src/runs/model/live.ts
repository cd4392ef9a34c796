import type { RunEvent, RunNode, RunSummary, RunUpdate } from "./types";

/** All that the run's stream has said so far. */
export interface LiveRun {
  run: RunSummary | undefined;
  /** By number, with those that a retry replaced. */
  nodes: ReadonlyMap<number, RunNode>;
  events: readonly RunEvent[];
}

export const nothingYet: LiveRun = { run: undefined, nodes: new Map(), events: [] };

/** A stream that is opened anew repeats itself, so an update may come twice. What is unchanged keeps its identity. */
export function applyUpdates(state: LiveRun, updates: readonly RunUpdate[]): LiveRun {
  const changed = updates.flatMap((update) => update.nodes);
  const nodes = changed.length ? new Map(state.nodes) : undefined;
  for (const node of changed) nodes?.set(node.number, node);

  let newest = state.events.at(-1)?.id ?? 0;
  const fresh: RunEvent[] = [];
  for (const event of updates.flatMap((update) => update.events)) {
    if (event.id <= newest) continue;
    fresh.push(event);
    newest = event.id;
  }
  return {
    run: updates.at(-1)?.run ?? state.run,
    nodes: nodes ?? state.nodes,
    events: fresh.length ? state.events.concat(fresh) : state.events,
  };
}
