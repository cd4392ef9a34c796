import { describe, expect, test } from "vitest";
import { createFlowBuilder } from "./canvas/flow";
import { alike, alikeButForLayout, differences } from "./model/difference";
import { fragmentOf, insertFragment } from "./model/fragments";
import { arrange, boxesOf, freePlace, inputPorts, overlap } from "./model/geometry";
import { addLink, cycleClosedBy, linkId, linksInto, obviousInput, removeLinks } from "./model/links";
import { countUses, renameParameter } from "./model/parameters";
import { completeGraph, readEnvelope, writeEnvelope } from "./model/reading";
import { freeName, moveTasks, newTaskId, removeTasks, withoutLoop } from "./model/tasks";
import { repin } from "./model/upgrade";

const template = { scope: "builtin", name: "step", version: 1 };
const spec = {
  name: "step",
  arguments: [{ name: "rate", type: "number" }, { name: "note" }, { name: "token", type: "secret" }],
  inputs: [{ name: "data" }, { name: "model" }],
  outputs: [{ name: "model" }, { name: "score", kind: "value" }],
};
const specOf = () => spec;
const text = (text) => ({ kind: "text", text });
const output = (task, output) => ({ kind: "output", task, output });
const task = (id, rest = {}) => ({ id, name: id.toUpperCase(), template, ...rest });

/** a → b by order, b → c by a file, c → d by a condition. */
const chain = () =>
  completeGraph({
    parameters: [{ name: "rate" }, { name: "other" }],
    tasks: [
      task("a"),
      task("b", { after: ["a"], arguments: { rate: { kind: "parameter", name: "rate" } } }),
      task("c", { inputs: { model: output("b", "model") } }),
      task("d", {
        condition: { left: output("c", "score"), operator: "less", right: { kind: "parameter", name: "rate" } },
      }),
    ],
  });
const links = (graph) => graph.tasks.flatMap(linksInto);

describe("edges", () => {
  test("a cycle is named across every kind of edge, and a diamond is none", () => {
    expect(cycleClosedBy(chain(), { source: "d", target: "a" })).toEqual(["A", "B", "C", "D", "A"]);
    expect(cycleClosedBy(chain(), { source: "a", target: "a" })).toEqual(["A", "A"]);
    expect(cycleClosedBy(chain(), { source: "a", target: "d" })).toBeUndefined();
  });

  test("a graph with 2^300 paths is walked once", () => {
    const tasks = Array.from({ length: 600 }, (_, n) =>
      task(`t${n}`, { after: [`t${(n & ~1) - 2}`, `t${(n & ~1) - 1}`] }),
    );
    expect(cycleClosedBy(completeGraph({ tasks }), { source: "t599", target: "t0" })).toHaveLength(301);
  });

  test("a wire replaces what its field held, and an order is not doubled", () => {
    const graph = chain();
    const wired = addLink(graph, { source: "a", target: "c", wire: { output: "model", field: "inputs.model" } });
    expect(wired.tasks[2].inputs).toEqual({ model: output("a", "model") });
    expect(addLink(graph, { source: "a", target: "b" })).toBe(graph);
  });

  test("each edge can be removed alone", () => {
    for (const link of links(chain())) {
      expect(links(removeLinks(chain(), new Set([linkId(link)])))).toEqual(
        links(chain()).filter((each) => !alike(each, link)),
      );
    }
  });

  test("a drop on a body means the input of the same name, or the only free one", () => {
    const [a, , c] = chain().tasks;
    expect(obviousInput("model", a, spec)).toBe("inputs.model");
    expect(obviousInput("table", a, spec)).toBeUndefined();
    expect(obviousInput("model", c, spec)).toBe("inputs.data");
  });

  test("a value wired to a condition or a loop makes it, and keeps one that is there", () => {
    const wired = (target, field) => addLink(chain(), { source: "a", target, wire: { output: "score", field } }).tasks;
    const score = output("a", "score");
    expect(wired("b", "condition.left")[1].condition).toEqual({ left: score, operator: "equals", right: text("") });
    expect(wired("b", "loop.items")[1].loop).toEqual({ items: score, parallelism: null });
    expect(wired("d", "condition.left")[3].condition).toEqual({ ...chain().tasks[3].condition, left: score });
  });
});

describe("tasks", () => {
  test("removing one leaves no reference to it", () => {
    const graph = removeTasks(chain(), new Set(["a", "c"]));
    expect(links(graph)).toEqual([]);
    expect(graph.tasks[1].condition.left).toEqual(text(""));
  });

  test("names count up, and ids suit Argo whatever the template is called", () => {
    expect(freeName("训练 2", new Set(["训练", "训练 2", "训练 3"]))).toBe("训练 4");
    expect(freeName("Sales 2024", new Set(["Sales 2024"]))).toBe("Sales 2024 2");
    for (const name of ["Train_sklearn", "3d", "训练", "x".repeat(200)]) {
      expect(newTaskId({ ...template, name })).toMatch(/^(?=.{1,40}$)[a-z][a-z0-9]*(-[a-z0-9]+)+$/);
    }
  });

  test("ending a loop clears the uses of its item", () => {
    const looped = task("a", { loop: { items: text("[]") }, arguments: { note: { kind: "item" }, rate: text("1") } });
    expect(withoutLoop(completeGraph({ tasks: [looped] }).tasks[0]).arguments).toEqual({ rate: text("1") });
  });

  test("an input named like a member of every object is not taken for wired", () => {
    expect(inputPorts(chain().tasks[0], { ...spec, inputs: [{ name: "constructor" }] })[0].filled).toBe(false);
  });

  test("another version keeps what fits and lists the rest", () => {
    const graph = chain();
    graph.tasks[1].arguments = { rate: text("9"), note: text("kept"), token: text("KEY") };
    const to = { ...spec, arguments: spec.arguments.slice(0, 2), outputs: [{ name: "model", kind: "value" }] };
    const pinned = repin(graph, "b", 2, to, (_, given) => given !== "9");
    expect(pinned.graph.tasks[1]).toMatchObject({ template: { version: 2 }, after: ["a"] });
    expect(pinned.graph.tasks[1].arguments).toEqual({ note: text("kept") });
    expect(pinned.dropped.map(({ task, field }) => `${task.id} ${field}`)).toEqual([
      "b arguments.rate",
      "b arguments.token",
    ]);
    const lost = (id, outputs) =>
      repin(chain(), id, 2, { ...spec, outputs }, () => true).dropped.map(({ field }) => field);
    expect(lost("b", [])).toEqual(["inputs.model"]);
    expect(lost("c", [{ name: "score", kind: "file" }])).toEqual(["condition.left"]);
  });

  test("a renamed parameter takes its uses along, but never another's name", () => {
    const graph = chain();
    const renamed = renameParameter(graph, "rate", "speed");
    expect([countUses(renamed, "speed"), countUses(renamed, "rate")]).toEqual([2, 0]);
    expect(renameParameter(graph, "rate", "other")).toBe(graph);
  });
});

describe("the clipboard", () => {
  test("a copy keeps the edges inside it and brings its parameters", () => {
    const copied = readEnvelope(writeEnvelope(fragmentOf(chain(), new Set(["b", "c"])))).graph;
    const { graph, added } = insertFragment(completeGraph({ tasks: [task("b")] }), copied, { x: 5, y: 7 });
    expect(added.map(({ name }) => name)).toEqual(["B 2", "C"]);
    expect(added[0].position).toEqual({ x: 5, y: 7 });
    expect(links(graph)).toEqual([
      { source: added[0].id, target: added[1].id, wire: { output: "model", field: "inputs.model" } },
    ]);
    expect(graph.parameters).toEqual([{ name: "rate" }]);
  });

  test("a copy in the same graph keeps what feeds it", () => {
    const { added } = insertFragment(chain(), fragmentOf(chain(), new Set(["b", "d"])), { x: 0, y: 0 });
    expect(added.flatMap(linksInto).map(({ source }) => source)).toEqual(["a", "c"]);
  });

  test.each([
    "plain words",
    "null",
    '{"format": 2, "graph": {"tasks": []}}',
    writeEnvelope({ tasks: [null] }),
    writeEnvelope({ tasks: [task("a", { arguments: { rate: { kind: "text", text: 3 } } })] }),
    writeEnvelope({ tasks: [task("a", { position: { x: "1", y: 2 } })] }),
  ])("%s is no graph", (pasted) => expect(readEnvelope(pasted)).toBeUndefined());
});

describe("the canvas", () => {
  test("arranged nodes run left to right, and a free place covers none of them", () => {
    const boxes = boxesOf(arrange(chain(), specOf).tasks, specOf);
    boxes.slice(1).forEach((box, index) => expect(box.x).toBeGreaterThan(boxes[index].x + box.width));
    const placed = { ...boxes[1], ...freePlace(boxes[1], boxes) };
    expect(boxes.filter((box) => overlap(box, placed))).toEqual([]);
  });

  test("a change makes new elements only of what it touches", () => {
    const [build, graph] = [createFlowBuilder(), chain()];
    const problems = () => [{ task: "d", field: "name", message: "", fix: "", severity: "error" }];
    const before = build(graph.tasks, specOf, problems(), new Set());
    const moved = moveTasks(graph, new Map([["b", { x: 9, y: 9 }]]));
    const after = build(moved.tasks, specOf, problems(), new Set(["a"]));
    expect(after.nodes.map((node, index) => node === before.nodes[index])).toEqual([false, false, true, true]);
    expect(after.edges.map((edge, index) => edge === before.edges[index])).toEqual([true, true, true]);
  });
});

test("a difference names each changed field, and ignores the layout", () => {
  const moved = moveTasks(chain(), new Map([["a", { x: 1, y: 1 }]]));
  expect(differences(chain(), moved)).toEqual([]);
  expect([alikeButForLayout(chain(), moved), alike(chain(), moved)]).toEqual([true, false]);
  const mine = { ...removeTasks(moved, new Set(["a"])), parallelism: 2 };
  expect(differences(chain(), mine).map(({ task, field }) => [task?.id, field])).toEqual([
    ["a", ""],
    ["b", "after"],
    [undefined, "parallelism"],
  ]);
});
