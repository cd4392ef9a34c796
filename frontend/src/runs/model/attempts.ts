import { membersOf, type Step } from "./tree";
import type { RunNode } from "./types";

/** The task that an attempt is one of, or the step itself. */
export function taskOf(step: Step): Step {
  return step.parent?.kind === "retry" && !step.hook ? step.parent : step;
}

/** Every time that the task was tried, oldest first: by its own retries, and by retries of the run. */
export function attemptsOf(task: Step, nodes: ReadonlyMap<number, RunNode>): RunNode[] {
  const id = task.node?.id;
  if (!id) return [];
  const isAttempt = (node: RunNode) => {
    if (node.replaced && node.type === "Skipped" && node.phase === "Omitted") return false;
    if (node.id === id) return node.type !== "Retry";
    return task.kind === "retry" && node.owner_id === id && !node.hook;
  };
  return [...nodes.values()].filter(isAttempt).sort((a, b) => a.number - b.number);
}

/** The node whose log and values stand for the step: of a task with retries, the last attempt's. */
export function presentNode(step: Step): RunNode | undefined {
  return (step.kind === "retry" ? membersOf(step).at(-1)?.node : undefined) ?? step.node;
}

export interface LogSource {
  node: RunNode;
  container?: string;
}

/** A container of a container set writes to its task's log. */
export function logSourceOf(node: RunNode, nodes: ReadonlyMap<number, RunNode>): LogSource | undefined {
  if (node.type !== "Container") return node.logs.length ? { node } : undefined;
  const task = [...nodes.values()].find((each) => each.id === node.owner_id && each.attempt === node.attempt);
  return task?.logs.length ? { node: task, container: node.display_name } : undefined;
}

/** Whether a shell can be opened in its environment, now that it has ended. */
export function isDebuggable(node: RunNode): boolean {
  return (node.type === "Pod" || node.type === "Container") && node.finished_at !== null;
}
