import { type Box, layOut, type Link, type Point } from "@/graph/layout";

export type Direction = "LR" | "TB";

/** A link with its way: straight from each even point to the next, and curved from each odd one. */
export interface Route extends Link {
  points: Point[];
}

const RANK_GAP = { LR: 48, TB: 36 };
const NODE_GAP = 18;
/** With more, finding lanes would be slow, and long links go straight. */
const MOST_LANES = 1000;

/**
 * Places boxes in the order of their links. A link curves only between two ranks, and passes a rank in a lane of its
 * own, so that it never seems to enter an unfolded group.
 */
export function inFlow(boxes: readonly Box[], links: readonly Link[], direction: Direction) {
  const turn = (point: Point) => (direction === "LR" ? point : { x: point.y, y: point.x });
  const lying = boxes.map((box) => (direction === "LR" ? box : { id: box.id, width: box.height, height: box.width }));
  const ranks = ranksOf(boxes, links);
  const rank = (id: string) => ranks.get(id) ?? 0;
  const crossed = ({ source, target }: Link) => Math.max(0, rank(target) - rank(source) - 1);
  const withLanes = links.reduce((sum, link) => sum + crossed(link), 0) <= MOST_LANES;

  // Links from one box share their lanes. No key of a step begins with a space.
  const lanes = new Map<string, Box>();
  const hops = new Map<string, Link>();
  const ways = links.map((link) => {
    const way = [link.source];
    for (let at = rank(link.source) + 1; withLanes && at < rank(link.target); at++) {
      const id = ` ${at} ${link.source}`;
      lanes.set(id, { id, width: 1, height: 1 });
      ranks.set(id, at);
      way.push(id);
    }
    way.push(link.target);
    way.slice(1).forEach((target, at) => hops.set(`${way[at]}\n${target}`, { source: way[at] as string, target }));
    return { link, way };
  });

  const all = new Map([...lying, ...lanes.values()].map((box) => [box.id, box]));
  const laid = layOut([...all.values()], [...hops.values()], { nodeGap: NODE_GAP });
  const top = [...laid.values()].reduce((least, { y }) => Math.min(least, y), Infinity);
  const depths: number[] = [];
  for (const { id, width } of lying) depths[rank(id)] = Math.max(depths[rank(id)] ?? 0, width);
  const starts = [0];
  for (const depth of depths) starts.push((starts.at(-1) ?? 0) + depth + RANK_GAP[direction]);

  function placeOf(id: string) {
    const { width, height } = all.get(id) as Box;
    const [x, y] = [starts[rank(id)] ?? 0, (laid.get(id)?.y ?? 0) - top];
    return { x, y, middle: y + height / 2, end: x + width, rankEnd: x + (depths[rank(id)] ?? 0) };
  }
  const routes = ways.map(({ link, way }): Route => {
    const points = way.map(placeOf).flatMap(({ x, middle, end, rankEnd }, at) => [
      { x: at === 0 ? end : x, y: middle },
      { x: at === way.length - 1 ? x : rankEnd, y: middle },
    ]);
    return { ...link, points: points.map(turn) };
  });
  const corners = new Map(boxes.map(({ id }) => [id, turn({ x: placeOf(id).x, y: placeOf(id).y })]));
  return { corners, routes };
}

/** Each box comes as early as its links allow, as its task does. */
function ranksOf(boxes: readonly Box[], links: readonly Link[]): Map<string, number> {
  const nodes = new Map(boxes.map(({ id }) => [id, { rank: 0, awaited: 0, next: [] as string[] }]));
  for (const { source, target } of links) {
    nodes.get(source)?.next.push(target);
    const node = nodes.get(target);
    if (node) node.awaited++;
  }
  const ready = [...nodes.values()].filter((node) => !node.awaited);
  for (const { rank, next } of ready) {
    for (const node of next.flatMap((id) => nodes.get(id) ?? [])) {
      node.rank = Math.max(node.rank, rank + 1);
      if (--node.awaited === 0) ready.push(node);
    }
  }
  return new Map([...nodes].map(([id, node]) => [id, node.rank]));
}

export function pathOf(points: readonly Point[], direction: Direction): string {
  const parts = points.map(({ x, y }, at) => {
    const from = points[at - 1];
    if (!from || at % 2) return `${from ? "L" : "M"}${x} ${y}`;
    const [middleX, middleY] = [(from.x + x) / 2, (from.y + y) / 2];
    const controls = direction === "LR" ? [middleX, from.y, middleX, y] : [from.x, middleY, x, middleY];
    return `C${controls.join(" ")} ${x} ${y}`;
  });
  return parts.join("");
}
