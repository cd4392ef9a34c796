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
  to: Spec,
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
    if (!to.inputs.some((input) => input.name === name)) task = drop(task, `inputs.${name}`);
  }
  for (const [name, value] of Object.entries(pinned.arguments)) {
    const argument = to.arguments.find((one) => one.name === name);
    if (!argument || (value.kind === "text" && !accepts(argument, value.text))) task = drop(task, `arguments.${name}`);
  }

  const stillFeeds = (name: string, field: Field) => {
    const output = to.outputs.find((one) => one.name === name);
    return output !== undefined && (output.kind === "value" || field.startsWith("inputs."));
  };
  const unwire = (reader: Task) =>
    valuesOf(reader)
      .filter(([field, value]) => value.kind === "output" && value.task === id && !stillFeeds(value.output, field))
      .reduce((changed, [field]) => drop(changed, field), reader);
  return {
    graph: mapTasks(
      changeTask(graph, id, () => task),
      unwire,
    ),
    dropped,
  };
}
