// Which trials the table shows, and in what order.
import { finite, NUMBER, own, type Objective, type Trial } from "./model";

/** `number`, `duration`, `step`, `parameters.NAME` or `metrics.NAME`. */
export type SortKey = string;
type Cell = number | string | undefined;

const COMPARISON = /^(.+?)(<=|>=|<|>|=)(.+)$/;
const numberOrText = (text: string | undefined): Cell => (text && NUMBER.test(text) ? Number(text) : text);

function metricOf(trial: Trial, name: string, objectives: readonly Objective[]): number | undefined {
  const index = objectives.findIndex(({ metric }) => metric === name);
  return finite(index < 0 ? own(trial.metrics, name) : trial.values[index]);
}

function cellOf(trial: Trial, key: SortKey, objectives: readonly Objective[]): Cell {
  const name = key.slice(key.indexOf(".") + 1);
  if (key.startsWith("parameters.")) return numberOrText(own(trial.parameters, name));
  if (key.startsWith("metrics.")) return metricOf(trial, name, objectives);
  if (key === "step") return trial.last_step ?? undefined;
  if (key !== "duration") return trial.number;
  return trial.finished_at ? Date.parse(trial.finished_at) - Date.parse(trial.started_at) : undefined;
}

/** Those with no value, or with NaN, come last in both directions. Numbers come before texts. */
export function sorted(trials: readonly Trial[], key: SortKey, descending: boolean, objectives: readonly Objective[]) {
  function compare(one: Cell, other: Cell): number {
    if (one === undefined || other === undefined) return Number(one === undefined) - Number(other === undefined);
    const order =
      typeof one !== typeof other ? (typeof one === "number" ? -1 : 1) : one < other ? -1 : Number(one > other);
    return descending ? -order : order;
  }
  return trials
    .map((trial) => ({ trial, cell: cellOf(trial, key, objectives) }))
    .sort((one, other) => compare(one.cell, other.cell))
    .map(({ trial }) => trial);
}

/** Each word must hold: a comparison such as `lr<0.01`, `#12` for a trial, or a text in a parameter or the cause. */
export function matcher(search: string, objectives: readonly Objective[]): (trial: Trial) => boolean {
  const words = search.replace(/\s*(<=|>=|<|>|=)\s*/g, "$1").match(/\S+/g) ?? [];
  const tests = words.map((word) => (trial: Trial) => {
    if (word === `#${trial.number}`) return true;
    const [, name = "", operator = "", wanted = ""] = COMPARISON.exec(word) ?? [];
    const cell = operator
      ? (numberOrText(own(trial.parameters, name)) ?? metricOf(trial, name, objectives))
      : undefined;
    if (cell !== undefined) return holds(cell, operator, numberOrText(wanted));
    const texts = [...Object.values(trial.parameters), trial.cause ?? "", trial.outside_key ?? ""];
    return texts.some((text) => text.toLowerCase().includes(word.toLowerCase()));
  });
  return (trial) => tests.every((test) => test(trial));
}

function holds(cell: Cell, operator: string, wanted: Cell): boolean {
  if (cell === wanted) return operator.endsWith("=");
  if (typeof cell !== "number" || typeof wanted !== "number") return false;
  return operator.startsWith(cell < wanted ? "<" : ">");
}
