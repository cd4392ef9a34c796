// A study's document while it is edited: cubeyard/tuning/spec.py has its shape.
import { splitWords } from "@/templates/commands";
import { choicesFrom, choicesText, commandLine, numberFrom, textOf } from "./values";

export const SAMPLERS = ["tpe", "random", "grid", "cmaes", "gp", "sobol"] as const;
export const PRUNERS = {
  median: ["startupTrials", "warmupSteps"],
  hyperband: ["minSteps", "maxSteps", "reductionFactor"],
} as const;
/** The samplers that begin with random trials. */
export const LEARNING: readonly string[] = ["tpe", "cmaes", "gp"];

export type Document = Record<string, unknown>;
export type Path = (string | number)[];
type Texts<Name extends string> = Record<Name, string>;
export type Keyed<Row> = Row & { key: number };
export type Pair = Keyed<Texts<"name" | "value">>;
export type ParameterRow = Keyed<Texts<"name" | "type" | "min" | "max" | "step" | "values"> & { log: boolean }>;
export type ObjectiveRow = Keyed<Texts<"metric" | "direction" | "goal" | "strategy">>;

export interface Draft extends Texts<"name" | "description" | "parallelism" | "experiment"> {
  parameters: ParameterRow[];
  objectives: ObjectiveRow[];
  metrics: Texts<"source" | "path" | "output" | "format"> & { filters: string[]; additional: string[] };
  sampler: Texts<"name" | "seed" | "startupTrials">;
  pruner: Texts<"name" | (typeof PRUNERS)[keyof typeof PRUNERS][number]>;
  budget: Texts<"trials" | "failures"> & { seconds: number | null };
  trial: Texts<"command" | "image" | "pipeline" | "version"> & {
    kind: "command" | "pipeline" | "workflow";
    resources: Texts<"cpu" | "memory" | "gpu">;
    env: Pair[];
    files: Pair[];
    arguments: Pair[];
    nni: boolean;
    /** `workflow`, `library` and `nniSpace`, which come from a file and are sent as they are. */
    carried: Document;
  };
}

let keysMade = 0;
const keyed = <Row>(row: Row): Keyed<Row> => ({ ...row, key: ++keysMade });
const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const partOf = (value: unknown): Document => (value && typeof value === "object" ? (value as Document) : {});

function textsIn<Name extends string>(value: unknown, defaults: Texts<Name>): Texts<Name> {
  const entries = Object.entries<string>(defaults).map(([name, usual]) => [name, textOf(partOf(value)[name]) || usual]);
  return Object.fromEntries(entries) as Texts<Name>;
}

export const newPair = (name = "", value = ""): Pair => keyed({ name, value });
const pairsIn = (value: unknown) => Object.entries(partOf(value)).map(([name, text]) => newPair(name, textOf(text)));

export function newParameter(name = "", given: unknown = {}): ParameterRow {
  const { log, values } = partOf(given);
  const range = textsIn(given, { type: "float", min: "", max: "", step: "" });
  return keyed({ name, ...range, log: log === true, values: choicesText(listIn(values)) });
}

export function newObjective(given?: unknown): ObjectiveRow {
  return keyed(textsIn(given, { metric: "", direction: "minimize", goal: "", strategy: "latest" }));
}

/** The document may be partial. */
export function draftFrom(document: Document): Draft {
  const [trial, metrics] = [partOf(document.trial), partOf(document.metrics)];
  const budget = partOf(document.budget ?? (partOf(document.sampler).name === "grid" ? {} : { trials: 20 }));
  const parameters = Object.entries(partOf(document.parameters)).map(([name, given]) => newParameter(name, given));
  const objectives = listIn(document.objectives).map(newObjective);
  const { workflow, library, nniSpace } = trial;
  return {
    ...textsIn(document, { name: "", description: "", parallelism: "", experiment: "" }),
    parameters: parameters.length ? parameters : [newParameter()],
    objectives: objectives.length ? objectives : [newObjective()],
    metrics: {
      ...textsIn(metrics, { source: "log", path: "", output: "", format: "text" }),
      filters: listIn(metrics.filters).map(textOf),
      additional: listIn(metrics.additional).map(textOf),
    },
    sampler: textsIn(document.sampler, { name: "tpe", seed: "", startupTrials: "" }),
    pruner: textsIn(document.pruner, {
      name: "",
      startupTrials: "",
      warmupSteps: "",
      minSteps: "",
      maxSteps: "",
      reductionFactor: "",
    }),
    budget: { ...textsIn(budget, { trials: "", failures: "" }), seconds: Number(textOf(budget.seconds)) || null },
    trial: {
      ...textsIn(trial, { image: "", pipeline: "", version: "" }),
      kind: workflow ? "workflow" : trial.pipeline ? "pipeline" : "command",
      command: commandLine(listIn(trial.command).map(textOf)),
      resources: textsIn(trial.resources, { cpu: "", memory: "", gpu: "" }),
      env: pairsIn(trial.env),
      files: pairsIn(trial.files),
      arguments: pairsIn(trial.arguments),
      nni: trial.nni === true,
      carried: { workflow, library, nniSpace },
    },
  };
}

/** Without the fields that are empty. */
function filled(fields: Document): Document {
  const isEmpty = (value: unknown) =>
    value == null || value === "" || value === false || (typeof value === "object" && !Object.keys(value).length);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
}

const numbersIn = <Name extends string>(texts: Texts<NoInfer<Name>>, names: readonly Name[]) =>
  Object.fromEntries(names.map((name) => [name, numberFrom(texts[name])]));
const mapOf = (pairs: Pair[]) =>
  Object.fromEntries(pairs.filter(({ name }) => name).map(({ name, value }) => [name, value]));

function parameterOf(row: ParameterRow): Document {
  const { type, log, values } = row;
  return type === "choice"
    ? { type, values: choicesFrom(values) }
    : filled({ type, ...numbersIn(row, ["min", "max", "step"]), log });
}

function trialOf({ trial, parameters }: Draft): Document {
  const { kind, image, nni, carried } = trial;
  const fixed = mapOf(trial.arguments.filter(({ name }) => !parameters.some((searched) => searched.name === name)));
  if (kind === "workflow") return filled({ workflow: carried.workflow, library: carried.library, arguments: fixed });
  if (kind === "pipeline")
    return filled({ pipeline: trial.pipeline, version: numberFrom(trial.version), arguments: fixed });
  const [resources, env, files] = [filled(trial.resources), mapOf(trial.env), mapOf(trial.files)];
  return filled({
    command: splitWords(trial.command),
    image,
    resources,
    env,
    files,
    nni,
    nniSpace: nni && carried.nniSpace,
  });
}

/** `place` has the cluster, the groups and the priority. */
export function documentFrom(draft: Draft, place: Document): Document {
  const { name, description, experiment, metrics, sampler, pruner, budget } = draft;
  const { source, format, additional } = metrics;
  const pruning = Object.entries(PRUNERS).find(([each]) => each === pruner.name)?.[1];
  return filled({
    kind: "Study",
    name: name.trim(),
    description,
    parameters: Object.fromEntries(
      draft.parameters.filter(({ name }) => name).map((row) => [row.name, parameterOf(row)]),
    ),
    objectives: draft.objectives.map(({ metric, direction, goal, strategy }) =>
      filled({ metric, direction, goal: numberFrom(goal), strategy: strategy !== "latest" && strategy }),
    ),
    metrics: filled({
      source: source !== "log" && source,
      path: source === "file" && metrics.path,
      output: source === "output" && metrics.output,
      format: format !== "text" && format,
      filters: format === "text" && metrics.filters.filter(Boolean),
      additional,
    }),
    sampler: filled({
      name: sampler.name,
      ...numbersIn(sampler, LEARNING.includes(sampler.name) ? ["seed", "startupTrials"] : ["seed"]),
    }),
    pruner: pruning && filled({ name: pruner.name, ...numbersIn(pruner, pruning) }),
    budget: filled({ ...numbersIn(budget, ["trials", "failures"]), seconds: budget.seconds }),
    parallelism: numberFrom(draft.parallelism),
    trial: trialOf(draft),
    experiment,
    ...place,
  });
}
