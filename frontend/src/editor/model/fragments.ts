import { completeGraph } from "./reading";
import { addTasks, freeName, newTaskId, tasksById } from "./tasks";
import type { Graph, Point, Task } from "./types";
import { mapValues, valuesOf } from "./values";

/** Some tasks as a graph of their own: with the edges into them and the parameters that they use. */
export function fragmentOf(graph: Graph, ids: ReadonlySet<string>): Graph {
  const tasks = graph.tasks.filter(({ id }) => ids.has(id));
  const used = new Set(tasks.flatMap(valuesOf).map(([, value]) => value.kind === "parameter" && value.name));
  return completeGraph({ tasks, parameters: graph.parameters.filter(({ name }) => used.has(name)) });
}

/**
 * Adds copies with new ids and free names, and the parameters that the graph lacks. An edge from a task that was not
 * copied stays if the graph has that task.
 */
export function insertFragment(graph: Graph, fragment: Graph, shift: Point): { graph: Graph; added: Task[] } {
  const ids = new Map(fragment.tasks.map((task) => [task.id, newTaskId(task.template)]));
  const sourceOf = (id: string) => ids.get(id) ?? tasksById(graph).get(id)?.id;
  const names = new Set(graph.tasks.map(({ name }) => name));
  const added = fragment.tasks.map((task) => {
    const name = freeName(task.name, names);
    names.add(name);
    const rewired = mapValues(task, (value) => {
      if (value.kind !== "output") return value;
      const source = sourceOf(value.task);
      return source === undefined ? undefined : { ...value, task: source };
    });
    return {
      ...rewired,
      id: ids.get(task.id) as string,
      name,
      after: task.after.flatMap((id) => sourceOf(id) ?? []),
      position: { x: Math.round(task.position.x + shift.x), y: Math.round(task.position.y + shift.y) },
    };
  });
  const lacking = fragment.parameters.filter(({ name }) => !graph.parameters.some((one) => one.name === name));
  return { graph: addTasks({ ...graph, parameters: [...graph.parameters, ...lacking] }, added), added };
}
