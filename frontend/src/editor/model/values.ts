import type { Spec, Task, Value } from "./types";

/** Where a task holds a value, spelled as the server's problems spell it: `inputs.data`, `loop.items`. */
export type Field = string;

export const EMPTY_TEXT: Value = { kind: "text", text: "" };
export const NEW_CONDITION = { left: EMPTY_TEXT, operator: "equals", right: EMPTY_TEXT } as const;

export function splitField(field: Field): [section: string, name: string] {
  const dot = field.indexOf(".");
  return dot < 0 ? [field, ""] : [field.slice(0, dot), field.slice(dot + 1)];
}

/** Names are the user's, so `constructor` must not find what every object inherits. */
export function own<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

/** The argument's text or default. Undefined if it is known only at run time. */
export function literalArgument(task: Task, spec: Spec, name: string): string | undefined {
  const value = own(task.arguments, name);
  if (!value) return spec.arguments.find((argument) => argument.name === name)?.default ?? "";
  return value.kind === "text" ? value.text : undefined;
}

export function valuesOf(task: Task): [Field, Value][] {
  const found: [Field, Value][] = [];
  for (const [name, value] of Object.entries(task.inputs)) found.push([`inputs.${name}`, value]);
  for (const [name, value] of Object.entries(task.arguments)) found.push([`arguments.${name}`, value]);
  if (task.condition) found.push(["condition.left", task.condition.left], ["condition.right", task.condition.right]);
  if (task.loop) found.push(["loop.items", task.loop.items]);
  return found;
}

export function valueAt(task: Task, field: Field): Value | undefined {
  return valuesOf(task).find(([where]) => where === field)?.[1];
}

/** Sets or clears one value. Setting makes a condition or loop that is missing, and clearing leaves it an empty text. */
export function withValue(task: Task, field: Field, value: Value | undefined): Task {
  const [section, name] = splitField(field);
  if (section === "inputs" || section === "arguments") {
    const others = Object.fromEntries(Object.entries(task[section]).filter(([other]) => other !== name));
    return { ...task, [section]: value ? { ...task[section], [name]: value } : others };
  }
  const filled = value ?? EMPTY_TEXT;
  if (section === "condition") return { ...task, condition: { ...NEW_CONDITION, ...task.condition, [name]: filled } };
  if (section === "loop") return { ...task, loop: { parallelism: null, ...task.loop, items: filled } };
  return task;
}

/** Returns the same task when nothing changed, so that its node is not drawn again. */
export function mapValues(task: Task, change: (value: Value) => Value | undefined): Task {
  return valuesOf(task).reduce((changed, [field, value]) => {
    const next = change(value);
    return next === value ? changed : withValue(changed, field, next);
  }, task);
}
