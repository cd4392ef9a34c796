import { describe, expect, test } from "vitest";
import { layOut, type Box, type Link } from "./layout";

function layered(count: number, width: number) {
  const boxes = Array.from({ length: count }, (_, index) => ({
    id: `t${index}`,
    width: 200,
    height: 40 + (index % 3) * 20,
  }));
  const links = boxes
    .slice(width)
    .map((box, index) => ({ source: `t${index - (index % width) + ((index * 7) % width)}`, target: box.id }));
  return { boxes, links };
}

function placed(boxes: Box[], links: Link[]) {
  const corners = layOut(boxes, links);
  return new Map(boxes.map((box) => [box.id, { ...box, x: NaN, y: NaN, ...corners.get(box.id) }]));
}

describe.each([
  ["a small graph", layered(30, 5)],
  ["a large graph", layered(500, 20)],
  ["a long chain", layered(600, 1)],
])("%s", (_, { boxes, links }) => {
  const places = placed(boxes, links);

  test("flows from left to right", () => {
    const x = (id: string) => places.get(id)?.x ?? NaN;
    expect(links.filter(({ source, target }) => !(x(source) + 200 < x(target)))).toEqual([]);
  });

  test("has no overlap", () => {
    const all = [...places.values()];
    const overlapping = all.filter((a) =>
      all.some(
        (b) => a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height,
      ),
    );
    expect(overlapping).toEqual([]);
  });
});

test("cycles, unknown ends and awkward ids still get places", () => {
  const boxes = ["constructor", "__proto__", "训练"].map((id) => ({ id, width: 10, height: 10 }));
  const links = [
    { source: "constructor", target: "__proto__" },
    { source: "__proto__", target: "constructor" },
    { source: "训练", target: "gone" },
  ];
  expect([...placed(boxes, links).values()].map(({ x, y }) => Number.isFinite(x + y))).toEqual([true, true, true]);
});
