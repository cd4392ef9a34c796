import { layOut, type Box, type Link, type Point } from "@/graph/layout";
import { childrenOnPage, type Folds, isOpen } from "../model/folding";
import type { Step } from "../model/tree";

export const CARD = { width: 208, height: 56 };
const FRAME = { top: 44, side: 14, least: 300 };
const GRID_GAP = 10;

/** All that the layout depends on, and nothing that changes with a step's state. */
export interface Shape {
  id: string;
  after: string[];
  /** Set if it is unfolded. */
  inner?: Shape[];
  grid?: boolean;
}

export function shapesOf(steps: readonly Step[], folds: Folds): Shape[] {
  return steps.map((step) => ({
    id: step.key,
    after: step.after.map((each) => each.key),
    ...(isOpen(step, folds) && { inner: shapesOf(childrenOnPage(step, folds), folds), grid: step.kind !== "group" }),
  }));
}

export interface Placed extends Box, Point {
  open: boolean;
  depth: number;
}

export interface Arrangement {
  /** A frame comes before what it holds. */
  boxes: Placed[];
  links: Link[];
  width: number;
  height: number;
}

/** Lays out each unfolded step by itself, and then places it as one box among its siblings. */
export function arrange(shapes: readonly Shape[], grid = false, depth = 0): Arrangement {
  const parts = shapes.map(({ id, inner, grid }) => {
    const inside = inner && arrange(inner, grid, depth + 1);
    const size = inside && {
      width: Math.max(inside.width + 2 * FRAME.side, grid ? FRAME.least : 0),
      height: inside.height + FRAME.top + FRAME.side,
    };
    return { id, inside, ...(size ?? CARD) };
  });
  const links = grid ? [] : shapes.flatMap(({ id, after }) => after.map((source) => ({ source, target: id })));
  const corners = grid ? inGrid(parts) : layOut(parts, links, { rankGap: 44, nodeGap: 18 });
  const least = (axis: keyof Point) => [...corners.values()].reduce((low, at) => Math.min(low, at[axis]), Infinity);
  const origin = { x: least("x"), y: least("y") };

  const whole: Arrangement = { boxes: [], links, width: 0, height: 0 };
  for (const { inside, ...box } of parts) {
    const corner = corners.get(box.id) ?? origin;
    const [x, y] = [corner.x - origin.x, corner.y - origin.y];
    whole.boxes.push({ ...box, x, y, depth, open: Boolean(inside) });
    whole.width = Math.max(whole.width, x + box.width);
    whole.height = Math.max(whole.height, y + box.height);
    if (!inside) continue;
    const left = x + (box.width - inside.width) / 2;
    for (const held of inside.boxes) whole.boxes.push({ ...held, x: held.x + left, y: held.y + y + FRAME.top });
    for (const link of inside.links) whole.links.push(link);
  }
  return whole;
}

/** Down each column, then across. */
function inGrid(boxes: readonly Box[]): Map<string, Point> {
  const rows = Math.ceil(boxes.length / Math.ceil(boxes.length / 8));
  const corners = new Map<string, Point>();
  for (let first = 0, x = 0; first < boxes.length; first += rows) {
    const column = boxes.slice(first, first + rows);
    let y = 0;
    for (const box of column) {
      corners.set(box.id, { x, y });
      y += box.height + GRID_GAP;
    }
    x += Math.max(...column.map((box) => box.width)) + GRID_GAP;
  }
  return corners;
}
