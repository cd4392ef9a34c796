import type { Problem } from "@/api/client";
import { splitWords } from "@/templates/commands";
import type { Draft, Path } from "./draft";
import { useFormText } from "./text";

export type FormProblem = Pick<Problem, "message" | "fix" | "severity" | "path">;

/** Fields that must be filled before the server's check says anything of use. */
export function blanksIn({ name, parameters, objectives, metrics, trial }: Draft): Path[] {
  const needed: [Path, string][] = [[["name"], name]];
  if (trial.kind !== "workflow") needed.push([["trial", trial.kind], trial[trial.kind]]);
  for (const row of parameters) {
    const fields = row.type === "choice" ? (["name", "values"] as const) : (["name", "min", "max"] as const);
    for (const field of fields) needed.push([["parameters", row.name, field], row[field]]);
  }
  objectives.forEach(({ metric }, index) => needed.push([["objectives", index, "metric"], metric]));
  if (metrics.source === "file") needed.push([["metrics", "path"], metrics.path]);
  if (metrics.source === "output") needed.push([["metrics", "output"], metrics.output]);
  return needed.filter(([, text]) => !text.trim()).map(([path]) => path);
}

/** What would be lost on the way into a document, and so never reach the server's check. */
export function ownProblems({ parameters, trial }: Draft): FormProblem[] {
  const t = useFormText.now;
  const problem = (message: string, ...path: Path): FormProblem => ({ message, fix: "", severity: "error", path });
  const repeated = (rows: { name: string }[]) => [
    ...new Set(
      rows.filter(({ name }, at) => name && rows.findIndex((row) => row.name === name) < at).map(({ name }) => name),
    ),
  ];
  const problems = repeated(parameters).map((name) => problem(t("repeated", { name }), "parameters", name, "name"));
  if (trial.kind === "command" && !splitWords(trial.command))
    problems.push(problem(t("unclosedQuote"), "trial", "command"));
  for (const list of trial.kind === "command" ? (["env", "files"] as const) : (["arguments"] as const)) {
    problems.push(...repeated(trial[list]).map((name) => problem(t("repeated", { name }), "trial", list, name)));
    if (trial[list].some(({ name, value }) => !name && value)) problems.push(problem(t("unnamed"), "trial", list, ""));
  }
  return problems;
}

export const isWithin = (path: Path, outer: Path) => outer.every((step, at) => path[at] === step);

export interface Editing {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  /** The errors at a path and below it, in words. */
  errorAt: (...path: Path) => string | undefined;
}

export function wordsFor(problems: FormProblem[], path: Path): string | undefined {
  const found = problems.filter((problem) => problem.severity === "error" && isWithin(problem.path, path));
  return [...new Set(found.map(({ message, fix }) => `${message} ${fix}`.trim()))].join(" ") || undefined;
}
