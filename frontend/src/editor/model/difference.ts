import { tasksById } from "./tasks";
import type { Graph, Task } from "./types";
import { valuesOf } from "./values";

/** Equality of JSON, where the order of keys means nothing and null is as good as absent. */
export function alike(one: unknown, other: unknown): boolean {
  if ((one ?? null) === (other ?? null)) return true;
  if (typeof one !== "object" || typeof other !== "object" || one === null || other === null) return false;
  const [left, right] = [new Map(Object.entries(one)), new Map(Object.entries(other))];
  return [...new Set([...left.keys(), ...right.keys()])].every((key) => alike(left.get(key), right.get(key)));
}

/** Whether two graphs would run the same, wherever their nodes lie. */
export function alikeButForLayout(one: Graph, other: Graph): boolean {
  const sameTask = (task: Task, twin: Task | undefined) =>
    task === twin || alike({ ...task, position: null }, { ...twin, position: null });
  return (
    one.tasks.length === other.tasks.length &&
    alike({ ...one, tasks: null }, { ...other, tasks: null }) &&
    one.tasks.every((task, index) => sameTask(task, other.tasks[index]))
  );
}

export interface Difference {
  /** Absent for the pipeline's own settings. */
  task?: Task;
  /** Empty when the whole task is on one side only. */
  field: string;
  theirs: unknown;
  mine: unknown;
}

type Facts = Map<string, unknown>;

function taskFacts(task: Task): Facts {
  const { name, template, after, resources, mounts, retries, timeout_seconds, cache, skip } = task;
  return new Map<string, unknown>([
    ...Object.entries({ name, template, after, mounts, retries, timeout_seconds, cache, skip }),
    ...Object.entries(resources).map(([key, amount]) => [`resources.${key}`, amount] as const),
    ...valuesOf(task),
    ["condition.operator", task.condition?.operator],
    ["loop.parallelism", task.loop?.parallelism],
  ]);
}

function pipelineFacts(graph: Graph): Facts {
  return new Map<string, unknown>([
    ...graph.parameters.flatMap((parameter) =>
      Object.entries(parameter)
        .filter(([key, value]) => key !== "name" && (Array.isArray(value) ? value.length : value))
        .map(([key, value]) => [`parameters.${parameter.name}.${key}`, value] as const),
    ),
    ...graph.environment.map(({ name, value }) => [`environment.${name}`, value] as const),
    ["parallelism", graph.parallelism],
  ]);
}

function compare(theirs: Facts, mine: Facts, task?: Task): Difference[] {
  return [...new Set([...theirs.keys(), ...mine.keys()])]
    .filter((field) => !alike(theirs.get(field), mine.get(field)))
    .map((field) => ({ task, field, theirs: theirs.get(field), mine: mine.get(field) }));
}

/** Everything but the layout in which two graphs differ. */
export function differences(theirs: Graph, mine: Graph): Difference[] {
  const [theirTasks, myTasks] = [tasksById(theirs), tasksById(mine)];
  const ofTasks = [...new Map([...theirTasks, ...myTasks]).values()].flatMap((task) => {
    const [their, my] = [theirTasks.get(task.id), myTasks.get(task.id)];
    if (their && my) return compare(taskFacts(their), taskFacts(my), task);
    return [{ task, field: "", theirs: their, mine: my }];
  });
  return [...ofTasks, ...compare(pipelineFacts(theirs), pipelineFacts(mine))];
}
