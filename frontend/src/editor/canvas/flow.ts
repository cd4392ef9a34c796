import { type Edge, MarkerType, type Node, type NodeHandle, Position } from "@xyflow/react";
import { alike } from "../model/difference";
import {
  HEADER_HEIGHT,
  inputPorts,
  NODE_WIDTH,
  nodeHeight,
  outputPorts,
  outputsRead,
  type Port,
  ROW_HEIGHT,
  ROWS_PADDING,
} from "../model/geometry";
import { type Link, linkId, linksInto } from "../model/links";
import type { Problem, Spec, SpecOf, Task } from "../model/types";

export type TaskFlowNode = Node<
  { task: Task; spec: Spec | undefined; inputs: Port[]; outputs: Port[]; problems: Problem[] },
  "task"
>;
export type LinkFlowEdge = Edge<{ kind: "order" | "file" | "value" }, "link">;

/** The handle on either side of a node's header. No port has this id, since theirs are percent-encoded. */
export const ORDER = "@order";
export const handleOf = (port: string | undefined) => (port === undefined ? ORDER : encodeURIComponent(port));
export const portOf = (handle: string | null | undefined) =>
  !handle || handle === ORDER ? undefined : decodeURIComponent(handle);

export const rowMiddle = (row: number) => HEADER_HEIGHT + ROWS_PADDING + (row + 0.5) * ROW_HEIGHT;
const DOT = 10;

function handlesOn(type: "source" | "target", ports: Port[]): NodeHandle[] {
  const [x, position] = type === "source" ? [NODE_WIDTH, Position.Right] : [0, Position.Left];
  const at = (id: string, y: number) => ({
    id,
    type,
    position,
    x: x - DOT / 2,
    y: y - DOT / 2,
    width: DOT,
    height: DOT,
  });
  return [at(ORDER, HEADER_HEIGHT / 2), ...ports.map((port, row) => at(handleOf(port.name), rowMiddle(row)))];
}

function makeNode(task: Task, spec: Spec | undefined, read: string[] | undefined, problems: Problem[]): TaskFlowNode {
  const [inputs, outputs] = [inputPorts(task, spec), outputPorts(spec, read)];
  const size = { width: NODE_WIDTH, height: nodeHeight(inputs, outputs) };
  return {
    id: task.id,
    type: "task",
    position: task.position,
    ...size,
    measured: size,
    handles: [...handlesOn("target", inputs), ...handlesOn("source", outputs)],
    ariaLabel: task.name,
    selected: false,
    data: { task, spec, inputs, outputs, problems },
  };
}

const ARROW = { type: MarkerType.ArrowClosed, width: 16, height: 16, color: "var(--faint)" };

function makeEdge(link: Link): LinkFlowEdge {
  const { source, target, wire } = link;
  const kind = !wire ? "order" : wire.field.startsWith("inputs.") ? "file" : "value";
  return {
    id: linkId(link),
    type: "link",
    source,
    target,
    sourceHandle: handleOf(wire?.output),
    targetHandle: handleOf(wire?.field),
    markerEnd: wire ? undefined : ARROW,
    selected: false,
    data: { kind },
  };
}

function marked<Element extends Node | Edge>(element: Element, selection: ReadonlySet<string>): Element {
  const selected = selection.has(element.id);
  return element.selected === selected ? element : { ...element, selected };
}

/** Turns tasks into React Flow's elements. One that has not changed stays the same object, and is not drawn again. */
export function createFlowBuilder() {
  let known = new Map<string, { node: TaskFlowNode; read: string[] | undefined }>();
  let knownEdges = new Map<string, LinkFlowEdge>();

  return function build(tasks: Task[], specOf: SpecOf, problems: Problem[], selection: ReadonlySet<string>) {
    const reads = outputsRead(tasks);
    const problemsOf = new Map<string | null, Problem[]>();
    for (const problem of problems) problemsOf.set(problem.task, [...(problemsOf.get(problem.task) ?? []), problem]);

    known = new Map(
      tasks.map((task) => {
        const [spec, read, its] = [specOf(task.template), reads.get(task.id), problemsOf.get(task.id) ?? []];
        const old = known.get(task.id);
        const data = old?.node.data;
        const same = old && data?.task === task && data.spec === spec && alike([old.read, data.problems], [read, its]);
        return [task.id, { read, node: marked(same ? old.node : makeNode(task, spec, read, its), selection) }];
      }),
    );
    const links = tasks.flatMap(linksInto).filter(({ source }) => known.has(source));
    knownEdges = new Map(
      links.map((link) => {
        const old = knownEdges.get(linkId(link));
        const same = old?.source === link.source && old.sourceHandle === handleOf(link.wire?.output);
        return [linkId(link), marked(same ? old : makeEdge(link), selection)];
      }),
    );
    return { nodes: Array.from(known.values(), ({ node }) => node), edges: [...knownEdges.values()] };
  };
}
