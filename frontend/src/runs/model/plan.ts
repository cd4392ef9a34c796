import type { RunTree, Step } from "./tree";
import type { Outline } from "./types";

/** A task as the Workflow declares it. */
export interface PlannedTask {
  name: string;
  title: string;
  loop: boolean;
  /** The names of the siblings that it follows. */
  after: string[];
  children: PlannedTask[];
  editorTask?: string;
}

/** The key of the Workflow's own. Keys of what lies outside the entry point begin with `~`. */
export const EXIT_HANDLER = "~.onExit";

export function planOf(outline: Outline): PlannedTask[] {
  const top: PlannedTask[] = [];
  const byId = new Map<string, PlannedTask>();
  for (const { id, name, title, loop, parent, task } of outline.nodes) {
    if (id === "") continue;
    const planned = {
      name: id === ".onExit" ? EXIT_HANDLER : name,
      title,
      loop,
      after: [],
      children: [],
      editorTask: task ?? undefined,
    };
    (parent === null ? top : byId.get(parent)?.children)?.push(planned);
    byId.set(id, planned);
  }
  for (const { source, target } of outline.edges) {
    const before = byId.get(source);
    if (before) byId.get(target)?.after.push(before.name);
  }
  return top;
}

/** Adds the tasks that have not started. Those that have keep the plan's order and edges, so the layout stays. */
export function applyPlan(tree: RunTree, plan: readonly PlannedTask[], parent?: Step): void {
  if (!plan.length) return;
  const keyOf = (name: string) => (parent ? `${parent.key}.${name}` : name);
  const pairs = plan.map((task) => {
    const key = keyOf(task.name);
    const kind = task.loop ? "loop" : task.children.length ? "group" : "task";
    const step: Step = tree.byKey.get(key) ?? {
      key,
      name: task.title,
      kind,
      parent,
      children: [],
      after: [],
      hook: false,
    };
    tree.byKey.set(key, step);
    return { task, step };
  });
  const planned = new Set(pairs.map(({ step }) => step));
  for (const { task, step } of pairs) {
    const declared = task.after.flatMap((name) => tree.byKey.get(keyOf(name)) ?? []);
    step.after = [...declared, ...step.after.filter((each) => !planned.has(each))];
    step.editorTask = task.editorTask;
    const loop = task.loop && step.kind === "group" ? loopIn(step) : undefined;
    if (loop) unwrapLoop(tree, step, loop);
    if (task.editorTask || task.title !== task.name) rename(step, task.title, (loop ?? step).key);
    if (task.children.length) for (const body of bodiesOf(step)) applyPlan(tree, task.children, body);
  }
  const ordered = [...new Set([...planned, ...(parent?.children ?? tree.top)])];
  if (parent) parent.children = ordered;
  else tree.top = ordered;
}

/** A loop without items is a skipped node, and comes before any helper. */
function loopIn(wrapper: Step): Step | undefined {
  const [first] = wrapper.children;
  const isEmpty = first?.node?.type === "Skipped";
  return (
    wrapper.children.find(({ kind, key }) => kind === "loop" || key === `${wrapper.key}.each`) ??
    (isEmpty ? first : undefined)
  );
}

/** Compilers run some loops inside a DAG of their own, which is no concern of the user's. */
function unwrapLoop(tree: RunTree, wrapper: Step, loop: Step): void {
  const helpers = wrapper.children.filter((child) => child !== loop);
  for (const helper of helpers) Object.assign(helper, { hook: true, after: [] });
  for (const item of loop.children) item.parent = wrapper;
  wrapper.kind = "loop";
  wrapper.children = [...loop.children, ...helpers];
  tree.byKey.delete(loop.key);
  if (loop.node) tree.byNodeId.set(loop.node.id, wrapper);
}

/** Items and attempts are called after their task: `t-1(0:a)` becomes `Train(0:a)`. */
function rename(step: Step, title: string, stem: string): void {
  if (!step.name.startsWith(`${title}(`)) step.name = title + step.key.slice(stem.length);
  if (step.kind === "group") return;
  for (const child of step.children) if (child.key.startsWith(stem)) rename(child, title, stem);
}

/** Where a task's template runs: in the task itself, or in each of its items and attempts. */
function bodiesOf(step: Step): Step[] {
  if (step.node?.cached) return [];
  return step.kind === "group" ? [step] : step.children.filter((child) => !child.hook).flatMap(bodiesOf);
}
