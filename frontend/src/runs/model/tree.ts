import { applyPlan, EXIT_HANDLER, type PlannedTask } from "./plan";
import type { RunNode } from "./types";

/** What a person sees of one or several nodes. The engine's bookkeeping nodes have none. */
export interface Step {
  /** Its path, such as `prepare.each(0:a)`. It is the same before the step starts and after a retry of the run. */
  key: string;
  name: string;
  kind: "task" | "group" | "loop" | "retry";
  /** Absent before the step starts, and for a loop among steps, of which Argo has only the items. */
  node?: RunNode;
  parent?: Step;
  children: Step[];
  /** The siblings that it follows. */
  after: Step[];
  hook: boolean;
  /** The task's id in the editor's graph. */
  editorTask?: string;
}

export interface RunTree {
  top: Step[];
  byKey: Map<string, Step>;
  byNodeId: Map<string, Step>;
}

const KINDS: Record<string, Step["kind"]> = { DAG: "group", Steps: "group", TaskGroup: "loop", Retry: "retry" };
const ITEM = /\(\d+:[^()]*\)$/;

export function buildTree(all: Iterable<RunNode>, plan: readonly PlannedTask[] = []): RunTree {
  const nodes = [...all].filter((node) => !node.replaced).sort((a, b) => a.number - b.number);
  const builder = new TreeBuilder(nodes);
  for (const node of nodes) builder.place(node);
  builder.link();
  if (builder.takesPlan) applyPlan(builder, plan);
  builder.linkExitHandler();
  return { top: builder.top, byKey: builder.byKey, byNodeId: builder.byNodeId };
}

/** The address names a step by its node's id, by its key if it has no node, or by the name that it shows. */
export function findStep(tree: RunTree, reference: string | null | undefined): Step | undefined {
  if (!reference) return undefined;
  const exact = tree.byNodeId.get(reference) ?? tree.byKey.get(reference);
  return exact ?? [...tree.byKey.values()].find((step) => step.name === reference);
}

export function referenceOf(step: Step): string {
  return step.node?.id ?? step.key;
}

/** Outermost first. */
export function ancestorsOf(step: Step): Step[] {
  const ancestors: Step[] = [];
  for (let each = step.parent; each; each = each.parent) ancestors.unshift(each);
  return ancestors;
}

/** A loop's items, a retry's attempts or a group's tasks, without the hooks that lie among them. */
export function membersOf(step: Step): Step[] {
  return step.children.filter((child) => !child.hook);
}

class TreeBuilder implements RunTree {
  top: Step[] = [];
  readonly byKey = new Map<string, Step>();
  readonly byNodeId = new Map<string, Step>();
  private readonly nodes: Map<string, RunNode>;
  private readonly root: RunNode | undefined;

  constructor(nodes: RunNode[]) {
    this.nodes = new Map(nodes.map((node) => [node.id, node]));
    this.root = nodes.find((node) => node.owner_id === null);
  }

  get takesPlan(): boolean {
    return !this.root || this.isCanvas(this.root);
  }

  place(node: RunNode): void {
    if (node.type === "StepGroup" || this.isCanvas(node)) return;
    const owner = this.nodes.get(node.owner_id ?? "");
    const holder = owner?.type === "StepGroup" ? this.nodes.get(owner.owner_id ?? "") : owner;
    const held = this.byNodeId.get(holder?.id ?? "");
    // The stream goes by changes, so a node may come before its owner.
    if (node !== this.root && !held && !(holder && this.isCanvas(holder))) return;

    const { key, short } = this.namesOf(node);
    // A name that the template chose is the same for all items.
    const unnumbered = node.boundary_id !== null && !ITEM.test(node.display_name);
    const item = node.hook ? "" : (ITEM.exec(short)?.[0] ?? "");
    const title = node.boundary_id === null ? node.label : node.display_name;
    let parent = node.hook ? held?.parent : held;
    if (item && owner?.type === "StepGroup") {
      const loopKey = key.slice(0, -item.length);
      parent = this.byKey.get(loopKey) ?? this.add(loopKey, short.slice(0, -item.length), "loop", parent);
    }
    if (parent?.kind === "task") parent.kind = "group";
    const step = this.add(key, unnumbered ? title + item : title, KINDS[node.type] ?? "task", parent);
    step.node = node;
    step.hook = node.hook;
    this.byNodeId.set(node.id, step);
  }

  link(): void {
    for (const step of this.byKey.values()) {
      if (step.kind === "loop") step.children = inItemOrder(step);
      if (!step.hook && (step.parent?.kind === "loop" || step.parent?.kind === "retry")) continue;
      const followed = new Set<Step>();
      for (const id of (step.node ?? step.children[0]?.node)?.parents ?? []) this.collect(id, step.parent, followed);
      followed.delete(step);
      step.after = [...followed];
    }
  }

  linkExitHandler(): void {
    const handler = this.byKey.get(EXIT_HANDLER);
    if (!handler) return;
    const followed = new Set(this.top.flatMap((step) => step.after));
    handler.after = this.top.filter((step) => !followed.has(step) && !step.key.startsWith("~."));
  }

  /** The entry point's own DAG or steps are the page itself. */
  private isCanvas(node: RunNode): boolean {
    return node === this.root && KINDS[node.type] === "group";
  }

  /** From `name`, since a template may choose any `display_name`. */
  private namesOf(node: RunNode): { key: string; short: string } {
    const boundary = this.nodes.get(node.boundary_id ?? "");
    if (!boundary) return { key: `~${node.name.slice(this.root?.name.length)}`, short: node.name };
    const within = node.name.slice(boundary.name.length);
    const short = within.slice(within.indexOf(".") + 1);
    const around = this.byNodeId.get(boundary.id);
    return { key: around ? `${around.key}.${short}` : short, short };
  }

  private add(key: string, name: string, kind: Step["kind"], parent?: Step): Step {
    const step: Step = { key, name, kind, parent, children: [], after: [], hook: false };
    (parent?.children ?? this.top).push(step);
    this.byKey.set(key, step);
    return step;
  }

  /** Argo's edges cross into and out of groups. Ours join the siblings that hold their ends. */
  private collect(id: string, level: Step | undefined, found: Set<Step>): void {
    const node = this.nodes.get(id);
    if (node?.type === "StepGroup") {
      for (const parent of node.parents) this.collect(parent, level, found);
      return;
    }
    let step = this.byNodeId.get(id);
    while (step && step.parent !== level) step = step.parent;
    if (step) found.add(step);
  }
}

/** Items are not always made in the order of the list. */
function inItemOrder(loop: Step): Step[] {
  const numbered = loop.children.map((step) => ({ step, index: parseInt(step.key.slice(loop.key.length + 1)) || 0 }));
  return numbered.sort((a, b) => a.index - b.index).map(({ step }) => step);
}
