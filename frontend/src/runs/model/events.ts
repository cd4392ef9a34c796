import type { RunEvent, RunNode } from "./types";

export const LEVELS = ["info", "warning", "error"] as const;

/** The events of at least this level, of the tasks whose label holds `task`. */
export function filterEvents(
  events: readonly RunEvent[],
  nodes: ReadonlyMap<number, RunNode>,
  level: RunEvent["level"],
  task: string,
): readonly RunEvent[] {
  const sought = task.trim().toLowerCase();
  const named = sought ? [...nodes.values()].filter((node) => node.label.toLowerCase().includes(sought)) : [];
  const ids = new Set<string | null>(named.map((node) => node.id));
  const least = LEVELS.indexOf(level);
  return events.filter((event) => LEVELS.indexOf(event.level) >= least && (!sought || ids.has(event.node_id)));
}
