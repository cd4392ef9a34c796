import { changeTask, mapTasks, tasksById } from "./tasks";
import type { Graph, Spec, Task } from "./types";
import { type Field, own, valuesOf, withValue } from "./values";

/** An edge. Without `wire` it only orders two tasks; with it, an output feeds one of the target's fields. */
export interface Link {
  source: string;
  target: string;
  wire?: { output: string; field: Field };
}

/** A field has at most one wire, so the field names it. */
export function linkId({ source, target, wire }: Link): string {
  return wire ? `wire:${target}:${wire.field}` : `order:${target}:${source}`;
}

const linksOfTasks = new WeakMap<Task, readonly Link[]>();

export function linksInto(task: Task): readonly Link[] {
  const known = linksOfTasks.get(task);
  if (known) return known;
  const links: Link[] = [...new Set(task.after)].map((source) => ({ source, target: task.id }));
  for (const [field, value] of valuesOf(task)) {
    if (value.kind === "output") {
      links.push({ source: value.task, target: task.id, wire: { output: value.output, field } });
    }
  }
  linksOfTasks.set(task, links);
  return links;
}

/** Every task that follows `start`, and `start` itself, each with the task it is first reached from. */
export function downstreamOf(graph: Graph, start: string): Map<string, string | undefined> {
  const followers = new Map<string, string[]>(graph.tasks.map((task) => [task.id, []]));
  for (const link of graph.tasks.flatMap(linksInto)) followers.get(link.source)?.push(link.target);
  const reached = new Map<string, string | undefined>([[start, undefined]]);
  // A Map's iterator also visits what is added on the way, which makes this breadth first.
  for (const id of reached.keys()) {
    for (const follower of followers.get(id) ?? []) if (!reached.has(follower)) reached.set(follower, id);
  }
  return reached;
}

/** The names along the shortest cycle that the link would close, the first repeated at the end. */
export function cycleClosedBy(graph: Graph, { source, target }: Link): string[] | undefined {
  const reached = downstreamOf(graph, target);
  if (!reached.has(source)) return undefined;
  const path: string[] = [];
  for (let id: string | undefined = source; id !== undefined; id = reached.get(id)) path.unshift(id);
  const tasks = tasksById(graph);
  return [...path, target].map((id) => tasks.get(id)?.name ?? id);
}

/** A wire replaces whatever its field held. The caller has ruled out a cycle. */
export function addLink(graph: Graph, { source, target, wire }: Link): Graph {
  return changeTask(graph, target, (task) => {
    if (wire) return withValue(task, wire.field, { kind: "output", task: source, output: wire.output });
    return task.after.includes(source) ? task : { ...task, after: [...task.after, source] };
  });
}

export function removeLinks(graph: Graph, ids: ReadonlySet<string>): Graph {
  return mapTasks(graph, (task) =>
    linksInto(task)
      .filter((link) => ids.has(linkId(link)))
      .reduce(
        (changed, { source, wire }) =>
          wire
            ? withValue(changed, wire.field, undefined)
            : { ...changed, after: changed.after.filter((id) => id !== source) },
        task,
      ),
  );
}

/** The fields that an output can feed: a file feeds inputs, a value those or arguments, a condition or a loop. */
export function fieldsFitting(kind: "file" | "value", task: Task, spec: Spec): Field[] {
  const inputs = spec.inputs.map(({ name }): Field => `inputs.${name}`);
  if (kind === "file") return inputs;
  return [
    ...spec.arguments.filter(({ type }) => type !== "secret").map(({ name }) => `arguments.${name}`),
    ...inputs,
    "condition.left",
    ...(task.condition ? ["condition.right"] : []),
    "loop.items",
  ];
}

/** The input that a file dropped on the task's body means, if only one can be meant. */
export function obviousInput(output: string, task: Task, spec: Spec): Field | undefined {
  const free = spec.inputs.filter(({ name }) => !own(task.inputs, name));
  const candidates = free.length ? free : spec.inputs;
  const input = free.find(({ name }) => name === output) ?? (candidates.length === 1 ? candidates[0] : undefined);
  return input && `inputs.${input.name}`;
}
