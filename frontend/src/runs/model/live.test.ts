import { expect, test } from "vitest";
import { filterEvents } from "./events";
import { barOf, pausesOf, ticksFor } from "./gantt";
import { applyUpdates, nothingYet } from "./live";

const update = (phase, nodes, ids) => ({ run: { phase }, nodes, events: ids.map((id) => ({ id })), logs: [] });

test("a stream that starts over repeats no event, and a node takes the place of its number", () => {
  const first = applyUpdates(nothingYet, [update("Running", [{ number: 0, phase: "Running" }], [1, 2])]);
  const again = applyUpdates(first, [
    update("Running", [], [1]),
    update("Failed", [{ number: 0, phase: "Failed" }], [2, 3]),
  ]);
  expect(again.events.map((event) => event.id)).toEqual([1, 2, 3]);
  expect([again.run.phase, again.nodes.get(0).phase, first.nodes.get(0).phase]).toEqual([
    "Failed",
    "Failed",
    "Running",
  ]);
});

test("an update without nodes leaves them as they are, so nothing is laid out again", () => {
  const first = applyUpdates(nothingYet, [update("Running", [{ number: 0 }], [])]);
  expect(applyUpdates(first, [update("Running", [], [1])]).nodes).toBe(first.nodes);
});

test("a bar splits into waiting and working, and grows until its task ends", () => {
  expect(barOf({ created: 110, started: 130, finished: 190 }, 100, 500, [])).toEqual({
    offset: 10,
    waited: 20,
    worked: 60,
  });
  expect(barOf({ created: 110, started: 130 }, 100, 500, [])).toEqual({ offset: 10, waited: 20, worked: 370 });
  expect(barOf({ created: 110 }, 100, 500, [])).toEqual({ offset: 10, waited: 390, worked: 0 });
});

test("the time between a run's end and its retry takes no room", () => {
  const event = (type, at, node_id = null) => ({ type, node_id, at: new Date(at).toISOString() });
  const pauses = pausesOf([event("ended", 200), event("ended", 300, "task"), event("retried", 9200)]);
  expect(barOf({ created: 9210, started: 9210, finished: 9250 }, 100, 9999, pauses).offset).toBe(110);
  expect(barOf({ created: 100, started: 100, finished: 9250 }, 100, 9999, pauses).worked).toBe(150);
});

test.each([1, 950, 61_000, 7e6, 9e9])("an axis of %d ms has a few marks", (length) => {
  const ticks = ticksFor(length, 8);
  expect(ticks.length).toBeLessThanOrEqual(8);
  expect(ticks.at(-1)).toBeLessThan(length);
  expect(ticks.length).toBeGreaterThanOrEqual(Math.min(length, 3));
});

test("events are filtered by their least level and their task's label", () => {
  const nodes = new Map([
    [0, { id: "a", label: "tune(2).Train" }],
    [1, { id: "b", label: "score" }],
  ]);
  const events = [
    ["a", "info"],
    ["a", "error"],
    ["b", "warning"],
    [null, "error"],
  ].map(([node_id, level], id) => ({ id, node_id, level }));
  const ids = (level, task) => filterEvents(events, nodes, level, task).map((event) => event.id);
  expect([ids("warning", ""), ids("info", "train"), ids("error", "train")]).toEqual([[1, 2, 3], [0, 1], [1]]);
});
