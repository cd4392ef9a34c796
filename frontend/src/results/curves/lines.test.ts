import { expect, test } from "vitest";
import { formatTick, placeNear, pointsOf } from "./lines";

const series = { name: "loss", format: "RAW", count: 5, steps: [10, 20, 30, 40, 50], values: [1, "NaN", 2, 0, 3] };

test("what cannot be drawn is a gap, and a point between gaps is a dot", () => {
  expect(pointsOf(series, false).line.map(([, value]) => value)).toEqual([1, null, 2, 0, 3]);
  expect(pointsOf(series, false).dots.map(([step]) => step)).toEqual([10]);
  expect(pointsOf(series, true).dots.map(([step]) => step)).toEqual([10, 30, 50]);
});

test("a line answers for the steps that it spans, with its nearest point", () => {
  expect([9, 10, 14, 16, 50, 51].map((step) => placeNear(series, step))).toEqual([undefined, 0, 0, 1, 4, undefined]);
});

test("ticks are short and stay distinct", () => {
  const ticks = [0, 0.1 + 0.2, 2e-5, 2500, 12_500, 1_000_100, -3e20];
  expect(ticks.map(formatTick)).toEqual(["0", "0.3", "2e-5", "2500", "12.5K", "1.0001M", "-3e+20"]);
});
