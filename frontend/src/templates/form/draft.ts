// A template while it is edited. Its parts refer to fields by key, so a rename reaches the command by itself.
import { mapRoles } from "@/gangs/frameworks";
import type { Argument, Cond, Part, TemplateInput, TemplateOutput, TemplateSpec } from "../spec";

export type FieldList = "arguments" | "inputs" | "outputs";
export type Keyed<Field> = Field & { key: string };
export interface Variable {
  name: string;
  part: Part;
}
export interface Draft extends Omit<TemplateSpec, FieldList | "environment" | "command" | "translations"> {
  arguments: Keyed<Argument>[];
  inputs: Keyed<TemplateInput>[];
  outputs: Keyed<TemplateOutput>[];
  command: Part[];
  environment: Keyed<Variable>[];
  /** The spec that the draft began as. Its translations are kept for the texts that have not changed. */
  origin: TemplateSpec;
}

export const BLANK: TemplateSpec = { name: "", image: "python:3.11" };
const LISTS = ["arguments", "inputs", "outputs"] as const;
let keysMade = 0;

export function newKey(): string {
  return `new:${++keysMade}`;
}

/** The same part, with each name that it refers to replaced. */
function renamed<Of extends Part | Cond>(part: Of, rename: (name: string, isOutput: boolean) => string): Of {
  const inner = (parts: Part[] = []) => parts.map((each) => renamed(each, rename));
  const given: Part | Cond = part;
  if (typeof given !== "object") return part;
  if ("concat" in given) return { concat: inner(given.concat) } as Of;
  if ("if" in given) {
    return {
      if: { cond: renamed(given.if.cond, rename), then: inner(given.if.then), else: inner(given.if.else) },
    } as Of;
  }
  const entries = Object.entries(given).map(([form, name]) => [form, rename(name, form === "outputPath")]);
  return Object.fromEntries(entries) as Of;
}

export function keysIn(part: Part): string[] {
  const keys: string[] = [];
  renamed(part, (key) => (keys.push(key), key));
  return keys;
}

export function draftFrom(spec: TemplateSpec): Draft {
  const keyOf = (name: string, isOutput: boolean) => `${isOutput ? "out" : "in"}:${name}`;
  const keyed = <Field extends { name: string }>(fields: Field[] = [], isOutput = false) =>
    fields.map((field) => ({ ...field, key: keyOf(field.name, isOutput) }));
  return {
    ...spec,
    origin: spec,
    arguments: keyed(spec.arguments),
    inputs: keyed(spec.inputs),
    outputs: keyed(spec.outputs, true),
    image: renamed(spec.image ?? "", keyOf),
    gang: spec.gang && mapRoles(spec.gang, (value) => renamed(value, keyOf)),
    command: (spec.command ?? []).map((part) => renamed(part, keyOf)),
    environment: Object.entries(spec.environment ?? {}).map(([name, part]) => ({
      key: newKey(),
      name,
      part: renamed(part, keyOf),
    })),
  };
}

export function specFrom(draft: Draft): TemplateSpec {
  const { origin, ...rest } = draft;
  const names = new Map(LISTS.flatMap((list) => draft[list].map(({ key, name }) => [key, name] as const)));
  const nameOf = (key: string) => names.get(key) ?? "";
  const plain = <Field>(fields: Keyed<Field>[]) => fields.map(({ key, ...field }) => field);
  return {
    ...rest,
    arguments: plain(draft.arguments),
    inputs: plain(draft.inputs),
    outputs: plain(draft.outputs),
    image: renamed(draft.image ?? "", nameOf),
    gang: draft.gang && mapRoles(draft.gang, (value) => renamed(value, nameOf)),
    command: draft.command.map((part) => renamed(part, nameOf)),
    environment: Object.fromEntries(draft.environment.map(({ name, part }) => [name, renamed(part, nameOf)])),
    translations: keptTranslations(draft),
  };
}

/** Each text that can be translated, under a key that outlives renaming. */
function translatable(draft: Draft): Map<string, { translationKey: string; text: string | undefined }> {
  const texts: ReturnType<typeof translatable> = new Map();
  const add = (key: string, text: string | undefined, translationKey = key) => texts.set(key, { translationKey, text });
  for (const key of ["title", "description", "category"] as const) add(key, draft[key]);
  for (const list of LISTS) {
    for (const field of draft[list]) {
      for (const what of ["label", "help"] as const)
        add(`${field.key}.${what}`, field[what], `${list}.${field.name}.${what}`);
    }
  }
  for (const { key, name, group, choices = [] } of draft.arguments) {
    add(`groups.${group}`, group);
    for (const choice of choices) add(`${key}.choices.${choice}`, choice, `arguments.${name}.choices.${choice}`);
  }
  return texts;
}

function keptTranslations(draft: Draft): TemplateSpec["translations"] {
  const now = translatable(draft);
  const renames = new Map<string, string>();
  for (const [key, { translationKey, text }] of translatable(draftFrom(draft.origin))) {
    const current = now.get(key);
    if (current && current.text === text) renames.set(translationKey, current.translationKey);
  }
  const kept = (words: Record<string, string>) =>
    Object.entries(words).flatMap(([key, text]) => (renames.has(key) ? [[renames.get(key), text]] : []));
  const languages = Object.entries(draft.origin.translations ?? {});
  return Object.fromEntries(languages.map(([language, words]) => [language, Object.fromEntries(kept(words))]));
}

/** Adds the field to the command as `--name value`, or to the environment if it is a secret. */
export function withFieldPassed(draft: Draft, list: FieldList, at: number): Draft {
  const field: (Keyed<Omit<Argument, "type">> & { type?: string; optional?: boolean }) | undefined = draft[list][at];
  if (!field) return draft;
  const { key, name } = field;
  if (field.type === "secret") {
    const variable = { key: newKey(), name: name.toUpperCase().replaceAll("-", "_"), part: { inputValue: key } };
    return { ...draft, environment: [...draft.environment, variable] };
  }
  const asFile = list === "inputs" || field.type === "code";
  const words: Part[] = [
    flagOf(name),
    list === "outputs" ? { outputPath: key } : asFile ? { inputPath: key } : { inputValue: key },
  ];
  // Or the flag would be left without its value.
  const mayBeAbsent = list === "arguments" ? !field.required && field.default == null : field.optional;
  const added = mayBeAbsent ? [{ if: { cond: { isPresent: key }, then: words, else: [] } }] : words;
  const program = draft.command.length || draft.use_entrypoint ? draft.command : [""]; // its place stays free
  return { ...draft, command: [...program, ...added] };
}

export function flagOf(name: string): string {
  return `--${name}`;
}

/** Without the field, the parts that refer to it alone, and the flag that is named after it. */
export function withoutField(draft: Draft, list: FieldList, at: number): Draft {
  const { key, name } = draft[list][at] ?? { key: "", name: "" };
  const isOnlyIt = (part: Part = "") => new Set(keysIn(part)).size === 1 && keysIn(part)[0] === key;
  const isItsFlag = (part: Part, next?: Part) =>
    typeof part === "string" && part.replaceAll("_", "-") === flagOf(name).replaceAll("_", "-") && isOnlyIt(next);
  return {
    ...draft,
    [list]: draft[list].toSpliced(at, 1),
    image: isOnlyIt(draft.image) ? "" : draft.image,
    gang: draft.gang && mapRoles(draft.gang, (value) => (isOnlyIt(value) ? null : value)),
    command: draft.command.filter((part, index, all) => !isOnlyIt(part) && !isItsFlag(part, all[index + 1])),
    environment: draft.environment.filter(({ part }) => !isOnlyIt(part)),
  };
}

export function moved<Item>(items: readonly Item[], from: number, to: number): Item[] {
  return items.toSpliced(from, 1).toSpliced(to, 0, ...items.slice(from, from + 1));
}
