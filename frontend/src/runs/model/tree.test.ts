import { describe, expect, test } from "vitest";
import { arrange, shapesOf } from "../graph/arrangement";
import { attemptsOf, logSourceOf } from "./attempts";
import { childrenOnPage, isOpen, noFolds, revealing, shownAs, toggled } from "./folding";
import { ganttRows } from "./gantt";
import { planOf } from "./plan";
import { countByState, stateOf } from "./states";
import { buildTree } from "./tree";

/** Rows of [name, type, owner, parents, more], with names that leave out the run's own. */
function nodesOf(...rows) {
  const made = new Map();
  for (const [name, type, owner = "", parents = [owner], more = {}] of rows) {
    const holder = name ? made.get(owner) : undefined;
    const opens = holder && !more.hook && (["DAG", "Steps"].includes(holder.type) || type === "Container");
    const boundary = opens ? holder.id : (holder?.boundary_id ?? null);
    const short = name.slice((boundary?.length ?? 3) - 3).replace(/^[^.]*\./, "");
    made.set(name, {
      ...{ id: `run${name}`, name: `run${name}`, display_name: short, label: short, number: made.size, type },
      ...{ owner_id: holder?.id ?? null, boundary_id: boundary, parents: holder ? parents.map((p) => `run${p}`) : [] },
      ...{ phase: "Succeeded", hook: false, replaced: false, attempt: 1, logs: [] },
      ...{ created_at: "2030-01-01T00:00:00Z", started_at: null, finished_at: null, ...more },
    });
  }
  return [...made.values()];
}

const names = (steps) => steps.map((step) => step.name);
const edges = (steps) => steps.flatMap((step) => step.after.map((before) => `${before.name}>${step.name}`));
const task = (name, after = [], more = {}) => ({ name, title: name, loop: false, after, children: [], ...more });
const failed = { phase: "Failed" };

describe("the tree", () => {
  const steps = nodesOf(
    ["", "Steps"],
    ["[0]", "StepGroup"],
    ["[0].a", "Pod", "[0]"],
    ["[1]", "StepGroup", "", ["[0].a"]],
    ["[1].b", "Pod", "[1]"],
    ["[1].each(0:x.y)", "Pod", "[1]"],
    ["[1].each(1:z)", "Pod", "[1]", undefined, failed],
    ["[2]", "StepGroup", "", ["[1].b", "[1].each(0:x.y)", "[1].each(1:z)"]],
    ["[2].c", "Pod", "[2]"],
    [".onExit", "Pod", "", [], { hook: true }],
  );

  test("hides step groups, gathers a loop's items, and puts the exit handler last", () => {
    const { top, byKey } = buildTree(steps);
    expect(edges(top)).toEqual(["a>b", "a>each", "b>c", "each>c", "c>onExit"]);
    expect(names(byKey.get("each").children)).toEqual(["each(0:x.y)", "each(1:z)"]);
    expect(stateOf(byKey.get("each"))).toBe("Failed");
  });

  test("leaves out a node until its owner has arrived", () => {
    expect(names(buildTree(steps.filter((node) => node.id !== "run[1]")).top)).toEqual(["a", "c", "onExit"]);
  });

  test("joins siblings where Argo's edges leave a group, and keeps hooks beside their task", () => {
    const { top, byKey } = buildTree(
      nodesOf(
        ["", "DAG"],
        [".outer", "DAG"],
        [".outer.one", "Pod", ".outer"],
        [".outer.set", "Pod", ".outer", [".outer.one"]],
        [".outer.set.main", "Container", ".outer.set"],
        [".outer.onExit", "Pod", ".outer", undefined, { hook: true }],
        [".last", "Pod", "", [".outer.set.main", ".outer.onExit"]],
      ),
    );
    expect(edges(top)).toEqual(["outer>outer.onExit", "outer>last", "outer.onExit>last"]);
    expect(edges(byKey.get("outer").children)).toEqual(["one>set"]);
    expect(names(byKey.get("outer.set").children)).toEqual(["main"]);
  });

  test("shows an entry point that is one task", () => {
    expect(names(buildTree(nodesOf(["", "Pod", "", [], { label: "hello" }])).top)).toEqual(["hello"]);
  });

  test("keeps apart tasks that chose the same display name", () => {
    const same = { display_name: "训练" };
    const tree = buildTree(nodesOf(["", "DAG"], [".a", "Pod", "", [""], same], [".b", "Pod", "", [".a"], same]));
    expect(tree.top.map((step) => [step.key, step.name])).toEqual([
      ["a", "训练"],
      ["b", "训练"],
    ]);
  });
});

describe("the plan", () => {
  const plan = [task("a"), task("b", ["a"], { loop: true }), task("c", ["a"], { children: [task("d")] })];

  test("has the same shape before and while its tasks run", () => {
    const running = nodesOf(
      ["", "DAG"],
      [".a", "Pod"],
      [".c", "DAG", "", [".a"]],
      [".b", "TaskGroup", "", [".a"]],
      [".b(0:1)", "Pod", ".b"],
    );
    const tree = buildTree(running, plan);
    expect(shapesOf(tree.top, noFolds)).toEqual(shapesOf(buildTree([], plan).top, noFolds));
    expect(stateOf(tree.byKey.get("c.d"))).toBe("Planned");
  });

  test("shows a loop that the editor wrapped in a DAG as one loop, under the task's name", () => {
    const wrapped = nodesOf(
      ["", "DAG"],
      [".t-1", "DAG"],
      [".t-1.each", "TaskGroup", ".t-1"],
      [".t-1.each(0:a)", "Pod", ".t-1.each"],
    );
    const [loop] = buildTree(wrapped, [task("t-1", [], { title: "训练", loop: true, editorTask: "1" })]).top;
    expect([loop.kind, loop.name, ...names(loop.children)]).toEqual(["loop", "训练", "训练(0:a)"]);
  });

  test("is read from the outline", () => {
    const node = (id, name, parent) => ({ id, name, title: name, parent, loop: false, task: null });
    const nodes = [node("[0].a", "a", null), node("[1].b", "b", null), node("[1].b.c", "c", "[1].b")];
    expect(planOf({ nodes, edges: [{ source: "[0].a", target: "[1].b" }] })).toEqual([
      task("a"),
      task("b", ["a"], { children: [task("c")] }),
    ]);
  });
});

describe("folding", () => {
  const items = Array.from({ length: 10_000 }, (_, at) => [
    `.map(${at}:x)`,
    "Pod",
    ".map",
    undefined,
    at === 7777 ? failed : {},
  ]);
  const tree = buildTree(nodesOf(["", "DAG"], [".map", "TaskGroup"], ...items));
  const [loop] = tree.top;

  test("draws a large loop as one box with counts, and unfolded a page of it", () => {
    expect(countByState(loop.children)).toEqual([
      ["Failed", 1],
      ["Succeeded", 9999],
    ]);
    expect(arrange(shapesOf(tree.top, noFolds)).boxes).toHaveLength(1);
    const [frame, ...held] = arrange(shapesOf(tree.top, toggled(noFolds, loop))).boxes;
    expect(new Set(held.map(({ x, y }) => `${x} ${y}`)).size).toBe(24);
    expect(held.every((box) => box.x + box.width < frame.width && box.y + box.height < frame.height)).toBe(true);
    expect(ganttRows(tree.top, toggled(noFolds, loop))).toHaveLength(10_001);
  });

  test("turns to the page of a selected item", () => {
    const item = loop.children[7777];
    expect(shownAs(item, noFolds)).toBe(loop);
    const folds = revealing(noFolds, item);
    expect(isOpen(loop, folds)).toBe(true);
    expect(childrenOnPage(loop, folds)).toContain(item);
  });
});

test("a DAG that only holds a loop shows as that loop, whatever it is called and also without items", () => {
  const nodes = nodesOf(
    ["", "DAG"],
    [".fit-loop", "DAG"],
    [".fit-loop.fit", "TaskGroup", ".fit-loop"],
    [".fit-loop.fit(0:a)", "Pod", ".fit-loop.fit"],
    [".none-loop", "DAG"],
    [".none-loop.none", "Skipped", ".none-loop"],
  );
  const plan = ["fit", "none"].map((title) => task(`${title}-loop`, [], { title, loop: true }));
  expect(buildTree(nodes, plan).top.map(({ name, kind, children }) => [name, kind, names(children)])).toEqual([
    ["fit", "loop", ["fit(0:a)"]],
    ["none", "loop", []],
  ]);
});

describe("attempts", () => {
  test("include those that a retry of the run replaced", () => {
    const rows = [
      ["", "DAG"],
      [".a", "Retry"],
      [".a(0)", "Pod", ".a"],
      [".a(1)", "Pod", ".a"],
    ];
    const old = nodesOf(...rows).map((node) => ({ ...node, replaced: node.number > 0 }));
    const fresh = nodesOf(...rows.slice(0, 3))
      .slice(1)
      .map((node) => ({ ...node, number: node.number + 3, attempt: 2 }));
    const nodes = new Map([...old, ...fresh].map((node) => [node.number, node]));
    const [step] = buildTree(nodes.values()).top;
    expect(step.children).toHaveLength(1);
    expect(attemptsOf(step, nodes).map((node) => node.number)).toEqual([2, 3, 5]);
  });

  test("of a container set's container read its task's log", () => {
    const [set, container] = nodesOf(["", "Pod", "", [], { logs: [{ container: "a" }] }], [".a", "Container"]);
    expect(logSourceOf(container, new Map([[0, set]]))).toEqual({ node: set, container: "a" });
  });
});
