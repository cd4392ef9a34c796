import { completeTask } from "./reading";
import type { Graph, Point, Spec, Task, TemplateRef } from "./types";
import { mapValues } from "./values";

export function mapTasks(graph: Graph, change: (task: Task) => Task): Graph {
  const tasks = graph.tasks.map(change);
  return tasks.every((task, index) => task === graph.tasks[index]) ? graph : { ...graph, tasks };
}

export function changeTask(graph: Graph, id: string, change: (task: Task) => Task): Graph {
  return mapTasks(graph, (task) => (task.id === id ? change(task) : task));
}

const indexes = new WeakMap<readonly Task[], ReadonlyMap<string, Task>>();

export function tasksById({ tasks }: Graph): ReadonlyMap<string, Task> {
  const index = indexes.get(tasks) ?? new Map(tasks.map((task) => [task.id, task]));
  indexes.set(tasks, index);
  return index;
}

/** Readable in Argo, and random, so that a new task is never taken for a deleted one in an earlier run. */
export function newTaskId({ name }: TemplateRef): string {
  const words = name
    .slice(0, 24)
    .toLowerCase()
    .match(/[a-z][a-z0-9]*/g) ?? ["task"];
  const random = Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => (byte % 36).toString(36));
  return [...words, random.join("")].join("-");
}

/** `Train`, then `Train 2`, then `Train 3`. */
export function freeName(wanted: string, taken: ReadonlySet<string>, separator = " "): string {
  if (!taken.has(wanted)) return wanted;
  const stem = wanted.replace(new RegExp(`${separator}\\d{1,3}$`), "");
  let number = 2;
  while (taken.has(`${stem}${separator}${number}`)) number += 1;
  return `${stem}${separator}${number}`;
}

export function newTask(graph: Graph, template: TemplateRef, spec: Spec, position: Point): Task {
  const name = freeName(spec.title || spec.name, new Set(graph.tasks.map((task) => task.name)));
  return completeTask({ id: newTaskId(template), name, template, position });
}

export function addTasks(graph: Graph, tasks: readonly Task[]): Graph {
  return { ...graph, tasks: [...graph.tasks, ...tasks] };
}

/** Also removes every edge from them. */
export function removeTasks(graph: Graph, ids: ReadonlySet<string>): Graph {
  if (!graph.tasks.some((task) => ids.has(task.id))) return graph;
  return mapTasks({ ...graph, tasks: graph.tasks.filter((task) => !ids.has(task.id)) }, (task) => {
    const unwired = mapValues(task, (value) => (value.kind === "output" && ids.has(value.task) ? undefined : value));
    const after = task.after.filter((id) => !ids.has(id));
    return after.length === task.after.length ? unwired : { ...unwired, after };
  });
}

export function moveTasks(graph: Graph, positions: ReadonlyMap<string, Point>): Graph {
  return mapTasks(graph, (task) => {
    const wanted = positions.get(task.id);
    if (!wanted) return task;
    const position = { x: Math.round(wanted.x), y: Math.round(wanted.y) };
    return position.x === task.position.x && position.y === task.position.y ? task : { ...task, position };
  });
}

export function withoutLoop(task: Task): Task {
  return mapValues({ ...task, loop: null }, (value) => (value.kind === "item" ? undefined : value));
}
