import { expect, test } from "vitest";
import { barLengths, bestOf, formatMetric, formatShare, isLowerBetter } from "./numbers";

test.each([
  ["3544790567247868102", "3544790567247868102"],
  ["0.912345678", "0.9123"],
  ["-7.5e-05", "-7.5e-5"],
  ["0.999999", "0.999999"],
  ["1234.5678", "1234.6"],
  ["0.0", "0"],
])("%s is shown as %s", (text, shown) => {
  expect(formatMetric({ value: Number(text), text })).toBe(shown);
});

test("a share is not rounded to all or nothing", () => {
  expect([0, 0.0001, 0.5, 0.9999, 1].map((share) => formatShare(share))).toEqual([
    "0%",
    "<0.1%",
    "50%",
    ">99.9%",
    "100%",
  ]);
});

test("the direction is guessed from whole words", () => {
  expect(["val_loss", "testRMSE", "均方误差"].map(isLowerBetter)).toEqual([true, true, true]);
  expect(["accuracy", "glossary", "neg_log_loss"].map(isLowerBetter)).toEqual([false, false, false]);
});

test("NaN is never best, and equal values have no best", () => {
  expect(bestOf([0.2, null, 0.1], true)).toBe(0.1);
  expect(bestOf([0.2, null, 0.1], false)).toBe(0.2);
  expect(bestOf([0.2, null, 0.2], false)).toBeNull();
});

test("bars start at zero unless a value lies below it", () => {
  expect(barLengths([1, 2, null])).toEqual([0.5, 1, 0]);
  expect(barLengths([-1, 0, 1])).toEqual([0, 0.5, 1]);
  expect(barLengths([0, null])).toEqual([0, 0]);
});
