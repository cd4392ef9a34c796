import { expect, test } from "vitest";
import { between, type Box, grown, HANDLES, middleOf, moved, resized, smallestAt, toImage } from "./geometry";

const image = { width: 400, height: 300 };

test.each([0.1, 1, 7.5])("a point on an image shown at scale %d is the same pixel", (scale) => {
  const shown = { left: -35, top: 20, width: 400 * scale, height: 300 * scale };
  const [x, y] = toImage([-35 + 120 * scale, 20 + 45 * scale], shown, image);
  expect([x, y]).toEqual([expect.closeTo(120), expect.closeTo(45)]);
});

test("a box is drawn from any corner, in whole pixels, and is cut to the image", () => {
  expect(between([50.4, 80.6], [10, 20], image)).toEqual([10, 20, 40, 61]);
  expect(between([-30, 250], [900, 900], image)).toEqual([0, 250, 400, 50]);
  expect(between([400, 300], [400, 300], image)).toEqual([399, 299, 1, 1]);
});

test("a moved box stops at the edge and keeps its size", () => {
  expect(moved([10, 20, 100, 50], [-99, 999], image)).toEqual([0, 250, 100, 50]);
  expect(moved([10.25, 20.5, 99.5, 50], [1, 0], image)).toEqual([11, 20.5, 99.5, 50]);
});

test("a handle moves its own edges only, and may turn the box over", () => {
  expect(resized([10, 20, 100, 50], [-1, 0], [5, 40], image)).toEqual([15, 20, 95, 50]);
  expect(resized([100, 100, 50, 50], [1, 1], [-80, -70], image)).toEqual([70, 80, 30, 20]);
});

test("a key shrinks a box to one pixel and no further", () => {
  expect(grown([10, 20, 4, 4], [-10, 0], image)).toEqual([10, 20, 1, 4]);
  expect(grown([390, 20, 4, 4], [10, 10], image)).toEqual([390, 20, 10, 14]);
});

test("no drag takes a box out of the image or empties it", () => {
  const distances = [-1000, -50, -0.5, 0, 0.5, 50, 1000];
  const start: Box = [349.5, 0, 50.5, 50];
  for (const by of distances.flatMap((dx) => distances.map((dy): [number, number] => [dx, dy]))) {
    for (const box of [moved(start, by, image), ...HANDLES.map((handle) => resized(start, handle, by, image))]) {
      const [left, top, width, height] = box;
      expect(Math.min(left, top, width - 1, height - 1, 400 - left - width, 300 - top - height)).toBeGreaterThanOrEqual(
        0,
      );
    }
  }
});

test("a click finds the box inside another", () => {
  const [outer, inner]: Box[] = [
    [0, 0, 200, 200],
    [50, 50, 20, 20],
  ];
  expect(smallestAt([outer, inner], [60, 60])).toBe(1);
  expect(smallestAt([outer, inner], [10, 60])).toBe(0);
  expect(smallestAt([outer, inner], [300, 60])).toBeUndefined();
});

test("a box made by a key lies in the part of the image that is in sight", () => {
  expect(middleOf([100, -500], [190, 900], image)).toEqual([130, 100, 30, 100]);
});
