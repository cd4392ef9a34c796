import type { Schemas } from "@/api/client";

export type JobTemplate = Schemas["JobTemplateView"];
export type TemplateSpec = JobTemplate["spec"];
export type Argument = Schemas["Argument"];
export type ArgumentType = NonNullable<Argument["type"]>;
export type TemplateInput = Schemas["TemplateInput"];
export type TemplateOutput = Schemas["TemplateOutput"];
export type Part = NonNullable<TemplateSpec["command"]>[number];
export type Cond = Extract<Part, { if: unknown }>["if"]["cond"];
export type Scope = JobTemplate["scope"];

export const ARGUMENT_TYPES = [
  "text",
  "code",
  "number",
  "boolean",
  "choice",
  "list",
  "json",
  "path",
  "secret",
] as const;
export const SCOPES = ["builtin", "shared", "project"] as const;
/** Known categories come in the order of a pipeline's steps, and others after them. */
const CATEGORIES = [
  "General",
  "Data",
  "Training",
  "Distributed training",
  "Language models",
  "Evaluation",
  "Prediction",
  "Control",
];

export function scopeFrom(text: string | null | undefined): Scope | undefined {
  return SCOPES.find((scope) => scope === text);
}

/** The others are carried out by the platform itself. */
export function runsProgram(spec: Pick<TemplateSpec, "kind"> | undefined): boolean {
  return (spec?.kind ?? "container") === "container";
}

/** Takes categories as they are declared, not as they are translated. */
export function compareCategories(left = "", right = ""): number {
  const rank = (category: string) => CATEGORIES.indexOf(category) + 1 || CATEGORIES.length + (category ? 1 : 2);
  return rank(left) - rank(right) || left.localeCompare(right);
}

/** In the order of each group's first argument. */
export function byGroup(all: readonly Argument[]): [group: string, members: Argument[]][] {
  const groups = new Map<string, Argument[]>();
  for (const argument of all) groups.set(argument.group ?? "", [...(groups.get(argument.group ?? "") ?? []), argument]);
  return [...groups];
}
