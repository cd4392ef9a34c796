import type { Box, Point } from "@/graph/layout";
import { childrenOnPage, type Folds, isOpen } from "../model/folding";
import type { Step } from "../model/tree";
import { type Direction, inFlow, type Route } from "./flow";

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
  routes: Route[];
  width: number;
  height: number;
}

/** Lays out each unfolded step by itself, and then places it as one box among its siblings. */
export function arrange(shapes: readonly Shape[], direction: Direction = "LR", grid = false, depth = 0): Arrangement {
  const parts = shapes.map(({ id, inner, grid }) => {
    const inside = inner && arrange(inner, direction, grid, depth + 1);
    const size = inside && {
      width: Math.max(inside.width + 2 * FRAME.side, grid ? FRAME.least : 0),
      height: inside.height + FRAME.top + FRAME.side,
    };
    return { id, inside, ...(size ?? CARD) };
  });
  const links = shapes.flatMap(({ id, after }) => after.map((source) => ({ source, target: id })));
  const { corners, routes } = grid ? { corners: inGrid(parts), routes: [] } : inFlow(parts, links, direction);

  const whole: Arrangement = { boxes: [], routes, width: 0, height: 0 };
  function cover({ x, y }: Point) {
    whole.width = Math.max(whole.width, x);
    whole.height = Math.max(whole.height, y);
  }
  for (const route of routes) route.points.forEach(cover);
  for (const { inside, ...box } of parts) {
    const { x, y } = corners.get(box.id) as Point;
    whole.boxes.push({ ...box, x, y, depth, open: Boolean(inside) });
    cover({ x: x + box.width, y: y + box.height });
    if (!inside) continue;
    const moved = (at: Point) => ({ x: at.x + x + (box.width - inside.width) / 2, y: at.y + y + FRAME.top });
    for (const held of inside.boxes) whole.boxes.push({ ...held, ...moved(held) });
    for (const route of inside.routes) whole.routes.push({ ...route, points: route.points.map(moved) });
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
