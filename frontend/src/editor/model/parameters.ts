import { freeName, mapTasks } from "./tasks";
import type { Argument, Graph, Value } from "./types";
import { mapValues, valuesOf } from "./values";

export const PARAMETER_NAME = /^[A-Za-z_][A-Za-z0-9_-]*$/;

export function newParameter(graph: Graph, like: Partial<Argument> = {}): Argument {
  const taken = new Set(graph.parameters.map(({ name }) => name));
  return {
    label: "",
    type: "text",
    default: null,
    required: false,
    help: "",
    minimum: null,
    maximum: null,
    integer: false,
    choices: [],
    language: "",
    ...like,
    group: "",
    name: freeName(like.name ?? "parameter", taken, "_"),
  };
}

export function addParameter(graph: Graph, parameter: Argument): Graph {
  return { ...graph, parameters: [...graph.parameters, parameter] };
}

export function changeParameter(graph: Graph, name: string, change: Partial<Omit<Argument, "name">>): Graph {
  return { ...graph, parameters: graph.parameters.map((one) => (one.name === name ? { ...one, ...change } : one)) };
}

const isUseOf = (value: Value, name: string) => value.kind === "parameter" && value.name === name;

function replaceUses(graph: Graph, name: string, replacement: Value | undefined): Graph {
  return mapTasks(graph, (task) => mapValues(task, (value) => (isUseOf(value, name) ? replacement : value)));
}

/** A name that is taken changes nothing: the two parameters' uses could not be told apart again. */
export function renameParameter(graph: Graph, from: string, to: string): Graph {
  if (graph.parameters.some(({ name }) => name === to)) return graph;
  const parameters = graph.parameters.map((one) => (one.name === from ? { ...one, name: to } : one));
  return replaceUses({ ...graph, parameters }, from, { kind: "parameter", name: to });
}

/** Its uses stay, and show as problems, so that no task quietly falls back to a default. */
export function removeParameter(graph: Graph, name: string): Graph {
  return { ...graph, parameters: graph.parameters.filter((one) => one.name !== name) };
}

export function countUses(graph: Graph, name: string): number {
  return graph.tasks.flatMap(valuesOf).filter(([, value]) => isUseOf(value, name)).length;
}
