import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { record, startHistory, UNDO_STEPS } from "./model/history";
import { completeGraph } from "./model/reading";
import { removeTasks } from "./model/tasks";
import { draftKey, keepDrafts, readDraft } from "./saving/drafts";
import { createEditorStore, graphOf } from "./store";

const pipeline = { id: 1, name: "p", created_at: "2025-01-01T00:00:00Z" };
const saved = completeGraph({ tasks: [{ id: "a", name: "A", template: { scope: "builtin", name: "s", version: 1 } }] });
const open = (rest = {}) => createEditorStore({ pipeline, base: 3, saved, problems: [], readOnly: false, ...rest });
const setParallelism = (store, parallelism, burst?) =>
  store.getState().edit((graph) => ({ ...graph, parallelism }), burst);

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

describe("undo", () => {
  test("typing is one step until it pauses or moves to another field", () => {
    const store = open();
    setParallelism(store, 1, "one");
    setParallelism(store, 12, "one");
    vi.advanceTimersByTime(1500);
    setParallelism(store, 123, "one");
    setParallelism(store, 4, "other");
    const seen = [1, 2, 3, 4].map(() => (store.getState().undo(), graphOf(store.getState()).parallelism));
    expect(seen).toEqual([123, 12, null, null]);
    expect(store.getState().dirty).toBe(false);
    store.getState().redo();
    expect(graphOf(store.getState()).parallelism).toBe(12);
  });

  test("an edit after an undo is a step of its own, and ends redo", () => {
    const store = open();
    setParallelism(store, 1);
    setParallelism(store, 2, "field");
    store.getState().undo();
    setParallelism(store, 3, "field");
    expect(store.getState().history).toMatchObject({ past: [{ parallelism: null }, { parallelism: 1 }], future: [] });
  });

  test("the oldest steps are forgotten", () => {
    const history = Array.from({ length: 300 }, (_, n) => n + 1).reduce((now, n) => record(now, n), startHistory(0));
    expect([history.past.length, history.past[0]]).toEqual([UNDO_STEPS, 300 - UNDO_STEPS]);
  });

  test("what is gone is no longer selected, and a viewer changes nothing", () => {
    for (const readOnly of [false, true]) {
      const store = open({ readOnly });
      store.getState().select(["a"]);
      store.getState().edit((graph) => removeTasks(graph, new Set(["a"])));
      expect([store.getState().selection.has("a"), store.getState().dirty]).toEqual([readOnly, !readOnly]);
    }
  });
});

describe("drafts", () => {
  const owner = { user: "admin", project: "default" };
  const key = draftKey(owner, pipeline);

  function browser() {
    const items = new Map();
    const storage = {
      full: false,
      getItem: (name) => items.get(name) ?? null,
      removeItem: (name) => items.delete(name),
      setItem: vi.fn((name, text) => {
        if (storage.full) throw new DOMException("full", "QuotaExceededError");
        items.set(name, text);
      }),
    };
    return { items, storage, keep: (store) => keepDrafts(store, () => storage, owner, vi.fn()) };
  }

  test("one is written when editing pauses, and follows a save that was overtaken by an edit", () => {
    const [store, { storage, keep }] = [open(), browser()];
    keep(store);
    for (const count of [1, 2, 3]) setParallelism(store, count);
    vi.runAllTimers();
    expect(storage.setItem).toHaveBeenCalledTimes(1);
    store.getState().markSaved(4, { ...saved, parallelism: 2 });
    vi.runAllTimers();
    expect(readDraft(() => storage, key)).toMatchObject({ base: 4, graph: { parallelism: 3 } });
    store.getState().markSaved(5, graphOf(store.getState()));
    expect(readDraft(() => storage, key)).toBeUndefined();
  });

  test("a save in one tab leaves another tab's draft", () => {
    const [one, other, { storage, keep }] = [open(), open(), browser()];
    for (const [count, store] of [one, other].entries()) {
      keep(store);
      setParallelism(store, count + 1);
      vi.runAllTimers();
    }
    one.getState().markSaved(4, graphOf(one.getState()));
    expect(readDraft(() => storage, key).graph.parallelism).toBe(2);
  });

  test("the first save removes the draft of the new pipeline", () => {
    const [store, { items, keep }] = [open({ pipeline: null, base: 0 }), browser()];
    const keeper = keep(store);
    setParallelism(store, 1);
    keeper.flush();
    expect(items.size).toBe(1);
    store.setState({ pipeline });
    store.getState().markSaved(1, graphOf(store.getState()));
    expect(items.size).toBe(0);
  });

  test("full storage makes the work unsafe until there is room", () => {
    const [store, { storage, keep }] = [open(), browser()];
    const keeper = keep(store);
    storage.full = true;
    setParallelism(store, 1);
    expect(keeper.flush()).toBe(false);
    storage.full = false;
    expect(keeper.flush()).toBe(true);
  });
});
