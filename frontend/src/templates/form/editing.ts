import { createContext, useContext } from "react";
import type { Problem } from "@/api/client";
import type { Draft } from "./draft";

export type Path = readonly (string | number)[];
export type SpecProblem = Pick<Problem, "message" | "fix" | "severity" | "path">;

export interface Editing {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  problems: SpecProblem[];
  /** Until the first attempt to save, a field that is still empty is not blamed. */
  attempted: boolean;
}

export const EditingContext = createContext<Editing | null>(null);

export function useEditing(): Editing {
  const editing = useContext(EditingContext);
  if (!editing) throw new Error("useEditing is for the template form.");
  return editing;
}

export function isWithin(problem: SpecProblem, path: Path): boolean {
  return path.every((step, at) => problem.path[at] === step);
}

/** The errors at this path, and with `deep`, those below it too. */
export function useError(path: Path, { empty = false, deep = false } = {}): string | undefined {
  const { problems, attempted } = useEditing();
  if (empty && !attempted) return undefined;
  const found = problems.filter(
    (problem) =>
      problem.severity === "error" && isWithin(problem, path) && (deep || problem.path.length === path.length),
  );
  return found.map(({ message, fix }) => `${message} ${fix}`.trim()).join("\n") || undefined;
}
