import { Graph, layout as dagreLayout } from "@dagrejs/dagre";

export interface Box {
  id: string;
  width: number;
  height: number;
}
export interface Link {
  source: string;
  target: string;
}
export interface Point {
  x: number;
  y: number;
}
export interface Spacing {
  direction?: "LR" | "TB";
  /** Between one step of the flow and the next. */
  rankGap?: number;
  /** Between nodes of one step. */
  nodeGap?: number;
}

/** dagre adds a node wherever a link crosses a step. Beyond this many nodes in all, it blocks the page noticeably. */
const DAGRE_NODES = 300;

/** The top left corner of each box. Links to unknown boxes are ignored, and cycles are tolerated. */
export function layOut(boxes: readonly Box[], links: readonly Link[], spacing: Spacing = {}): Map<string, Point> {
  const settings = { direction: "LR" as const, rankGap: 72, nodeGap: 28, ...spacing };
  const ids = new Set(boxes.map((box) => box.id));
  const usable = links.filter(({ source, target }) => source !== target && ids.has(source) && ids.has(target));
  const ranks = rankByLongestPath(boxes, usable);
  const span = ({ source, target }: Link) => Math.abs((ranks.get(target) ?? 0) - (ranks.get(source) ?? 0));
  const size = usable.reduce((sum, link) => sum + span(link), boxes.length);
  return size <= DAGRE_NODES ? withDagre(boxes, usable, settings) : inLayers(boxes, usable, ranks, settings);
}

function withDagre(boxes: readonly Box[], links: Link[], spacing: Required<Spacing>): Map<string, Point> {
  const graph = new Graph();
  graph.setGraph({ rankdir: spacing.direction, ranksep: spacing.rankGap, nodesep: spacing.nodeGap });
  // dagre keeps ids as the keys of plain objects, where a name such as `constructor` would break it.
  const keys = new Map(boxes.map((box, index) => [box.id, `n${index}`]));
  const key = (id: string) => keys.get(id) as string;
  for (const { id, width, height } of boxes) graph.setNode(key(id), { width, height });
  for (const { source, target } of links) graph.setEdge(key(source), key(target), {});
  dagreLayout(graph);
  return new Map(
    boxes.map(({ id, width, height }) => {
      const centre = graph.node(key(id)) as Point;
      return [id, { x: centre.x - width / 2, y: centre.y - height / 2 }];
    }),
  );
}

function group(links: Link[], by: keyof Link, take: keyof Link): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const link of links) {
    const members = groups.get(link[by]);
    if (members) members.push(link[take]);
    else groups.set(link[by], [link[take]]);
  }
  return groups;
}

function rankByLongestPath(boxes: readonly Box[], links: Link[]): Map<string, number> {
  const children = group(links, "source", "target");
  const waiting = new Map([...group(links, "target", "source")].map(([id, parents]) => [id, parents.length]));
  const ranks = new Map(boxes.map((box) => [box.id, 0]));
  const ready = boxes.map((box) => box.id).filter((id) => !waiting.has(id));
  for (const id of ready) {
    for (const child of children.get(id) ?? []) {
      ranks.set(child, Math.max(ranks.get(child) ?? 0, (ranks.get(id) ?? 0) + 1));
      waiting.set(child, (waiting.get(child) ?? 0) - 1);
      if (waiting.get(child) === 0) ready.push(child);
    }
  }
  return ranks;
}

/** One pass: each step is ordered by the middle of its parents, and centred. */
function inLayers(boxes: readonly Box[], links: Link[], ranks: Map<string, number>, spacing: Required<Spacing>) {
  const sideways = spacing.direction === "LR";
  const breadth = (box: Box) => (sideways ? box.height : box.width);
  const parents = group(links, "target", "source");
  const layers: Box[][] = [];
  for (const box of boxes) (layers[ranks.get(box.id) ?? 0] ??= []).push(box);

  const corners = new Map<string, Point>();
  const middles = new Map<string, number>();
  let along = 0;
  for (const layer of layers.filter(Boolean)) {
    const wishes = layer.map((box) => {
      const above = parents.get(box.id) ?? [];
      return { box, wish: above.reduce((sum, id) => sum + (middles.get(id) ?? 0), 0) / (above.length || 1) };
    });
    let across = -layer.reduce((sum, box) => sum + breadth(box) + spacing.nodeGap, -spacing.nodeGap) / 2;
    for (const { box } of wishes.sort((one, other) => one.wish - other.wish)) {
      corners.set(box.id, sideways ? { x: along, y: across } : { x: across, y: along });
      middles.set(box.id, across + breadth(box) / 2);
      across += breadth(box) + spacing.nodeGap;
    }
    along += layer.reduce((most, box) => Math.max(most, sideways ? box.width : box.height), 0) + spacing.rankGap;
  }
  return corners;
}
