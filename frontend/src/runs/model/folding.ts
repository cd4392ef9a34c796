import { ancestorsOf, membersOf, type Step } from "./tree";

/** How many items of an unfolded loop the graph draws at a time. */
export const PAGE_SIZE = 24;
const LEVELS_OPEN_AT_FIRST = 2;

/** What the user chose, by step key. */
export interface Folds {
  open: ReadonlyMap<string, boolean>;
  pages: ReadonlyMap<string, number>;
}

export const noFolds: Folds = { open: new Map(), pages: new Map() };

export function canUnfold(step: Step): boolean {
  const onlyAttempt = step.kind === "retry" && step.children.length === 1 && !step.children[0]?.children.length;
  return step.children.length > 0 && !onlyAttempt;
}

export function isOpen(step: Step, folds: Folds): boolean {
  return canUnfold(step) && (folds.open.get(step.key) ?? opensAtFirst(step));
}

function opensAtFirst(step: Step): boolean {
  if (step.kind === "loop" || step.parent?.kind === "loop") return false;
  if (step.kind === "retry") return step.children[0]?.kind === "group" && step.children[0].node?.type !== "Pod";
  if (step.parent?.kind === "retry" && membersOf(step.parent).at(-1) !== step) return false;
  return ancestorsOf(step).filter((each) => each.kind === "group").length < LEVELS_OPEN_AT_FIRST;
}

export function pageCount(step: Step): number {
  return step.kind === "group" ? 1 : Math.max(1, Math.ceil(step.children.length / PAGE_SIZE));
}

export function pageOf(step: Step, folds: Folds): number {
  return Math.min(folds.pages.get(step.key) ?? 0, pageCount(step) - 1);
}

export function childrenOnPage(step: Step, folds: Folds): Step[] {
  const start = pageOf(step, folds) * PAGE_SIZE;
  return pageCount(step) > 1 ? step.children.slice(start, start + PAGE_SIZE) : step.children;
}

export function toggled(folds: Folds, step: Step): Folds {
  return { ...folds, open: new Map(folds.open).set(step.key, !isOpen(step, folds)) };
}

export function turnedTo(folds: Folds, step: Step, page: number): Folds {
  return { ...folds, pages: new Map(folds.pages).set(step.key, page) };
}

/** Unfolds what hides the step. An attempt stays behind its task, whose panel lists it. */
export function revealing(folds: Folds, step: Step): Folds {
  const open = new Map(folds.open);
  const pages = new Map(folds.pages);
  let inner = step.parent?.kind === "retry" ? step.parent : step;
  while (inner.parent) {
    open.set(inner.parent.key, true);
    pages.set(inner.parent.key, Math.floor(inner.parent.children.indexOf(inner) / PAGE_SIZE));
    inner = inner.parent;
  }
  return { open, pages };
}

/** The step itself if it shows, or else the folded one that stands for it. */
export function shownAs(step: Step, folds: Folds): Step {
  return ancestorsOf(step).find((ancestor) => !isOpen(ancestor, folds)) ?? step;
}
