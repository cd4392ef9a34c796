import type { Schemas } from "@/api/client";
import type { Graph, Task } from "./types";

export function completeTask(task: Schemas["GraphTask"]): Task {
  return {
    position: { x: 0, y: 0 },
    after: [],
    arguments: {},
    inputs: {},
    resources: {},
    mounts: [],
    retries: 0,
    timeout_seconds: null,
    cache: false,
    skip: false,
    condition: null,
    loop: null,
    ...task,
  };
}

export function completeGraph(graph: Schemas["PipelineGraph"]): Graph {
  return { parameters: [], environment: [], parallelism: null, ...graph, tasks: (graph.tasks ?? []).map(completeTask) };
}

type Check = (value: unknown) => boolean;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const text: Check = (value) => typeof value === "string";
const flag: Check = (value) => typeof value === "boolean";
const number: Check = Number.isFinite;
const exactly = (wanted: string) => (value: unknown) => value === wanted;
const orNull = (check: Check) => (value: unknown) => value === null || check(value);
const listOf = (check: Check) => (value: unknown) => Array.isArray(value) && value.every(check);
const mapOf = (check: Check) => (value: unknown) => isRecord(value) && Object.values(value).every(check);

function shape(required: Record<string, Check>, optional: Record<string, Check> = {}): Check {
  const checks = new Map(Object.entries({ ...required, ...optional }));
  return (value) =>
    isRecord(value) &&
    Object.keys(required).every((key) => key in value) &&
    Object.entries(value).every(([key, held]) => checks.get(key)?.(held));
}

const VALUES = [
  shape({ kind: exactly("text"), text }),
  shape({ kind: exactly("parameter"), name: text }),
  shape({ kind: exactly("output"), task: text, output: text }),
  shape({ kind: exactly("item") }),
  shape({ kind: exactly("file"), path: text }),
];
const value: Check = (given) => VALUES.some((check) => check(given));
const task = shape(
  { id: text, name: text, template: shape({ scope: text, name: text, version: number }) },
  {
    position: shape({ x: number, y: number }),
    after: listOf(text),
    arguments: mapOf(value),
    inputs: mapOf(value),
    resources: mapOf(orNull(text)),
    mounts: listOf(shape({ claim: text, path: text }, { sub_path: text, read_only: flag })),
    retries: number,
    timeout_seconds: orNull(number),
    cache: flag,
    skip: flag,
    condition: orNull(shape({ left: value, operator: text, right: value })),
    loop: orNull(shape({ items: value }, { parallelism: orNull(number) })),
  },
);
const parameter = shape(
  { name: text },
  {
    ...{ label: text, type: text, group: text, help: text, language: text, choices: listOf(text) },
    ...{ default: orNull(text), minimum: orNull(text), maximum: orNull(text), required: flag, integer: flag },
  },
);
const graph = shape(
  { tasks: listOf(task) },
  {
    parameters: listOf(parameter),
    environment: listOf(shape({ name: text, value: text })),
    parallelism: orNull(number),
  },
);

/** Reads `{format: 1, graph, ...}` from the clipboard or the browser's storage, where anything may lie. */
export function readEnvelope(json: string): { graph: Graph; fields: Record<string, unknown> } | undefined {
  let fields: unknown;
  try {
    fields = JSON.parse(json);
  } catch {
    return undefined;
  }
  if (!isRecord(fields) || fields.format !== 1 || !graph(fields.graph)) return undefined;
  return { graph: completeGraph(fields.graph as Schemas["PipelineGraph"]), fields };
}

export function writeEnvelope(graph: Graph, fields: Record<string, unknown> = {}): string {
  return JSON.stringify({ format: 1, ...fields, graph });
}
