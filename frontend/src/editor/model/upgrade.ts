import { changeTask, mapTasks, tasksById } from "./tasks";
import type { Argument, Graph, Spec, Task } from "./types";
import { type Field, valuesOf, withValue } from "./values";

export interface Repinned {
  graph: Graph;
  /** What had no place in the other version. */
  dropped: { task: Task; field: Field }[];
}

/** Pins a task to another version of its template, keeping the values and wires that still fit. */
export function repin(
  graph: Graph,
  id: string,
  version: number,
  specs: { from: Spec | undefined; to: Spec },
  accepts: (argument: Argument, text: string) => boolean,
): Repinned {
  const dropped: Repinned["dropped"] = [];
  const drop = (task: Task, field: Field) => {
    dropped.push({ task, field });
    return withValue(task, field, undefined);
  };
  const pinned = tasksById(graph).get(id);
  if (!pinned) return { graph, dropped };

  let task: Task = { ...pinned, template: { ...pinned.template, version } };
  for (const name of Object.keys(pinned.inputs)) {
    if (!specs.to.inputs.some((input) => input.name === name)) task = drop(task, `inputs.${name}`);
  }
  for (const [name, value] of Object.entries(pinned.arguments)) {
    const argument = specs.to.arguments.find((one) => one.name === name);
    if (!argument || (value.kind === "text" && !accepts(argument, value.text))) task = drop(task, `arguments.${name}`);
  }

  const stillGives = (name: string) => {
    const [before, now] = [specs.from, specs.to].map((spec) => spec?.outputs.find((output) => output.name === name));
    return now !== undefined && (before === undefined || before.kind === now.kind);
  };
  const unwire = (reader: Task) =>
    valuesOf(reader)
      .filter(([, value]) => value.kind === "output" && value.task === id && !stillGives(value.output))
      .reduce((changed, [field]) => drop(changed, field), reader);
  return {
    graph: mapTasks(
      changeTask(graph, id, () => task),
      unwire,
    ),
    dropped,
  };
}
