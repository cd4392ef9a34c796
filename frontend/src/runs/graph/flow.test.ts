import { expect, test } from "vitest";
import { inFlow } from "./flow";

const boxes = [
  { id: "a", width: 200, height: 50 },
  { id: "group", width: 700, height: 400 },
  { id: "b", width: 200, height: 50 },
  { id: "c", width: 200, height: 50 },
  { id: "d", width: 200, height: 50 },
];
const links = ["a group", "a b", "group c", "a c", "a d", "b d", "c d"].map((pair) => {
  const [source, target] = pair.split(" ");
  return { source, target };
});

test.each(["LR", "TB"])("in the direction %s no link passes through a box", (direction) => {
  const { corners, routes } = inFlow(boxes, links, direction);
  expect(routes).toHaveLength(links.length);
  for (const { points } of routes) {
    for (const [at, to] of points.slice(1).entries()) {
      const from = points[at];
      const crossed = boxes.filter(({ id, width, height }) => {
        const { x, y } = corners.get(id);
        const overlaps = (start, size, one, other) =>
          Math.max(one, other) > start && Math.min(one, other) < start + size;
        return overlaps(x, width, from.x, to.x) && overlaps(y, height, from.y, to.y);
      });
      expect(crossed).toEqual([]);
    }
  }
});
