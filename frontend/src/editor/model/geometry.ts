import { layOut } from "@/graph/layout";
import { linksInto } from "./links";
import { moveTasks } from "./tasks";
import type { Graph, Point, Spec, SpecOf, Task } from "./types";
import { type Field, own, splitField } from "./values";

// Sizes are computed, not measured, so that a node that is out of sight need never be drawn.
export const NODE_WIDTH = 208;
export const HEADER_HEIGHT = 52;
export const ROW_HEIGHT = 22;
export const ROWS_PADDING = 6;
const GAP = 28;

export interface Port {
  /** A field on the left side, an output's name on the right. */
  name: string;
  label: string;
  kind: "file" | "value";
  filled: boolean;
}
export interface Rectangle extends Point {
  width: number;
  height: number;
}

/** The label of an input or an argument. Other fields have none in the template. */
export function fieldLabel(field: Field, spec: Spec | undefined): string {
  const [section, name] = splitField(field);
  if (section !== "inputs" && section !== "arguments") return "";
  return spec?.[section].find((one) => one.name === name)?.label || name;
}

/** Every input, and any other field for as long as a wire ends there. */
export function inputPorts(task: Task, spec: Spec | undefined): Port[] {
  const declared = (spec?.inputs ?? []).map(({ name }) => `inputs.${name}`);
  const wired = linksInto(task).flatMap((link) => link.wire?.field ?? []);
  return [...new Set([...declared, ...wired])].map((field) => {
    const [section, name] = splitField(field);
    const file = section === "inputs";
    const filled = !file || own(task.inputs, name) !== undefined;
    return { name: field, label: fieldLabel(field, spec), kind: file ? "file" : "value", filled };
  });
}

/** Metrics and visualisations are for the run page, so they get a port only once a task reads them. */
export function outputPorts(spec: Spec | undefined, read: readonly string[] = []): Port[] {
  const declared = (spec?.outputs ?? []).map(({ name }) => name).filter((name) => !name.startsWith("mlpipeline-"));
  return [...new Set([...declared, ...read])].map((name) => {
    const output = spec?.outputs.find((one) => one.name === name);
    return { name, label: output?.label || name, kind: output?.kind ?? "file", filled: read.includes(name) };
  });
}

export function outputsRead(tasks: readonly Task[]): Map<string, string[]> {
  const read = new Map<string, string[]>();
  for (const { source, wire } of tasks.flatMap(linksInto)) {
    const names = read.get(source) ?? [];
    if (wire && !names.includes(wire.output)) read.set(source, [...names, wire.output]);
  }
  return read;
}

export function nodeHeight(inputs: readonly Port[], outputs: readonly Port[]): number {
  const rows = Math.max(inputs.length, outputs.length);
  return HEADER_HEIGHT + (rows && rows * ROW_HEIGHT + 2 * ROWS_PADDING);
}

export function boxesOf(tasks: readonly Task[], specOf: SpecOf): (Rectangle & { id: string })[] {
  const read = outputsRead(tasks);
  return tasks.map((task) => {
    const spec = specOf(task.template);
    const height = nodeHeight(inputPorts(task, spec), outputPorts(spec, read.get(task.id)));
    return { id: task.id, ...task.position, width: NODE_WIDTH, height };
  });
}

export function boundsOf(boxes: readonly Rectangle[]): Rectangle {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

export function overlap(one: Rectangle, other: Rectangle): boolean {
  const across = one.x < other.x + other.width && other.x < one.x + one.width;
  return across && one.y < other.y + other.height && other.y < one.y + one.height;
}

/** The wanted place, or the nearest one below it that covers no node. */
export function freePlace(wanted: Rectangle, taken: readonly Rectangle[]): Point {
  let y = wanted.y;
  for (const box of taken.toSorted((one, other) => one.y - other.y)) {
    if (overlap({ ...wanted, y }, box)) y = box.y + box.height + GAP;
  }
  return { x: wanted.x, y };
}

export function arrange(graph: Graph, specOf: SpecOf): Graph {
  const spacing = { rankGap: 64, nodeGap: 36 };
  return moveTasks(graph, layOut(boxesOf(graph.tasks, specOf), graph.tasks.flatMap(linksInto), spacing));
}

/** A graph made through the API may give no places, which would pile its tasks up. */
export function spreadIfPiled(graph: Graph, specOf: SpecOf): Graph {
  const piled = graph.tasks.length > 1 && graph.tasks.every(({ position }) => position.x === 0 && position.y === 0);
  return piled ? arrange(graph, specOf) : graph;
}
