import type { Edge, Node } from "@xyflow/react";
import type { Schemas } from "@/api/client";
import { layOut, type Box, type Point } from "@/graph/layout";
import type { Version } from "../queries";

export type OutlineNode = Schemas["OutlineNode"];
export type PlacedNode = Node<{ outline: OutlineNode; faulty: boolean }, "task" | "frame">;

const TASK = { width: 208, height: 56 };
const FRAME = { side: 20, top: 46 };

/** Where the editor had each task, unless some would cover others, as in a graph that a program made. */
function drawnPositions({ graph, outline }: Version): Map<string, Point> | undefined {
  const byTask = new Map(graph?.tasks?.map(({ id, position }) => [id, position]));
  const positions = new Map<string, Point>();
  for (const { id, task } of outline.nodes) {
    const at = task === null ? undefined : byTask.get(task);
    const covers = (other: Point) =>
      at && Math.abs(other.x - at.x) < TASK.width && Math.abs(other.y - at.y) < TASK.height;
    if (!at || [...positions.values()].some(covers)) return undefined;
    positions.set(id, at);
  }
  return positions;
}

/** A DAG or Steps template is a frame around its own tasks. */
export function place(version: Version): { nodes: PlacedNode[]; edges: Edge[] } {
  const { nodes, edges } = version.outline;
  const members = new Map<string | null, OutlineNode[]>();
  for (const node of nodes) if (!members.get(node.parent)?.push(node)) members.set(node.parent, [node]);
  const boxes = new Map<string, Box>();
  const drawn = drawnPositions(version);
  const positions = new Map(drawn);

  function arrange(parent: string | null): Omit<Box, "id"> {
    const inside = (members.get(parent) ?? []).map(({ id }) => ({ id, ...(members.has(id) ? arrange(id) : TASK) }));
    const corners = layOut(inside, edges, { rankGap: 56 });
    const left = Math.min(...[...corners.values()].map(({ x }) => x));
    const top = Math.min(...[...corners.values()].map(({ y }) => y));
    const size = { width: 0, height: 0 };
    for (const box of inside) {
      const corner = corners.get(box.id) as Point;
      const at = { x: corner.x - left + FRAME.side, y: corner.y - top + FRAME.top };
      boxes.set(box.id, box);
      positions.set(box.id, at);
      size.width = Math.max(size.width, at.x + box.width + FRAME.side);
      size.height = Math.max(size.height, at.y + box.height + FRAME.side);
    }
    return size;
  }
  if (!drawn) arrange(null);

  const faulty = new Set(version.problems.filter(({ severity }) => severity === "error").map(({ task }) => task));
  return {
    nodes: nodes.map((outline) => ({
      ...(boxes.get(outline.id) ?? TASK),
      id: outline.id,
      type: members.has(outline.id) ? "frame" : "task",
      parentId: outline.parent ?? undefined,
      position: positions.get(outline.id) as Point,
      ariaLabel: outline.title,
      data: { outline, faulty: outline.task !== null && faulty.has(outline.task) },
    })),
    edges: edges.map(({ source, target }, index) => ({ id: `edge-${index}`, source, target })),
  };
}
