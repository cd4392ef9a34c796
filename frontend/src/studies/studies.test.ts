import { describe, expect, it } from "vitest";
import { splitWords } from "@/templates/commands";
import { scaleOf, withinRanges, type Axis } from "./charts/axes";
import { documentFrom, draftFrom } from "./form/draft";
import { EXAMPLE } from "./form/example";
import { choicesFrom, choicesText, commandLine, numberFrom } from "./form/values";
import { formatParameter, records, withChanges, type Objective, type Trial } from "./model";
import { matcher, sorted } from "./selecting";

const LOSS: Objective = { metric: "loss", direction: "minimize", goal: null };
const trial = (number: number, value: Trial["values"][number], rate: string, state: Trial["state"] = "succeeded") =>
  ({ number, state, values: [value], parameters: { rate }, metrics: {}, cause: null, outside_key: null }) as Trial;
const TRIALS = [
  trial(0, 0.5, "1e-05"),
  trial(1, "NaN", "0.1", "failed"),
  trial(2, -7.5e-5, "auto"),
  trial(3, -1, "0.02", "pruned"),
];
const numbers = (trials: Trial[]) => trials.map(({ number }) => number);
const axis = (scale: Axis["scale"], categories: string[] = []): Axis => ({
  name: "x",
  role: "parameter",
  scale,
  categories,
});

describe("trials", () => {
  it("are sorted with NaN last in both directions, and parameters as numbers", () => {
    expect(numbers(sorted(TRIALS, "metrics.loss", false, [LOSS]))).toEqual([3, 2, 0, 1]);
    expect(numbers(sorted(TRIALS, "metrics.loss", true, [LOSS]))).toEqual([0, 2, 3, 1]);
    expect(numbers(sorted(TRIALS, "parameters.rate", false, [LOSS]))).toEqual([0, 3, 1, 2]);
  });

  it.each([
    ["rate < 0.05", [0, 3]],
    ["rate<=0.1 loss>0", [0]],
    ["rate=auto", [2]],
    ["AUT", [2]],
    ["#1", [1]],
    ["constructor>1", []],
  ])("are found by %s", (search, expected) => {
    expect(numbers(TRIALS.filter(matcher(search, [LOSS])))).toEqual(expected);
  });

  it("set a record only when they have succeeded", () => {
    expect(records(TRIALS, LOSS, 0)).toEqual([
      [0, 0.5],
      [2, -7.5e-5],
    ]);
    expect(records(TRIALS, { ...LOSS, direction: "maximize" }, 0)).toEqual([[0, 0.5]]);
  });

  it("are replaced and added by their numbers", () => {
    const changed = [trial(4, 1, "1"), trial(1, 2, "2")];
    expect(withChanges(TRIALS, changed)).toEqual([TRIALS[0], changed[1], TRIALS[2], TRIALS[3], changed[0]]);
  });

  it("show long fractions rounded, and whole numbers in full", () => {
    const texts = ["0.012345678901234", "3544790567247868102", "1.0", "1.2345678901e999"];
    expect(texts.map(formatParameter)).toEqual(["0.01235", ...texts.slice(1)]);
  });
});

describe("an axis", () => {
  it("spaces powers of ten evenly on a log scale", () => {
    const scale = scaleOf(axis("log"), [1e-5, 0.1]);
    expect(scale.share(1e-3)).toBeCloseTo(0.5);
    expect(scale.ticks.map(({ label }) => label)).toEqual(["1e-5", "1e-4", "0.001", "0.01", "0.1"]);
  });

  it("names categories, and puts a lone value in the middle", () => {
    expect(scaleOf(axis("category", ["a", "b"]), [0]).ticks.map(({ label }) => label)).toEqual(["a", "b"]);
    expect(scaleOf(axis("linear"), [3, 3]).share(3)).toBe(0.5);
    expect(scaleOf(axis("linear"), [1, 3]).ticks.map(({ value }) => value)).toEqual([1, 2, 3]);
  });

  it("keeps the trials within every range", () => {
    const lines = [
      [1, 1],
      [2, 2],
      [2, 9],
    ].map((values, number) => ({ number, values }));
    const ranges = new Map<number, [number, number]>([
      [0, [2, 3]],
      [1, [0, 5]],
    ]);
    expect(withinRanges({ axes: [axis("linear"), axis("linear")], lines }, ranges)).toEqual(new Set([1]));
  });
});

describe("the form", () => {
  it("gives back the document that it was filled from", () => {
    const whole = { ...EXAMPLE, kind: "Study", sampler: { name: "tpe", seed: 0 }, budget: { trials: 3, failures: 0 } };
    const workflow = { ...whole, trial: { workflow: { kind: "Workflow" }, library: [{ a: 1 }], arguments: { b: "" } } };
    const nni = {
      ...whole,
      trial: { command: ["x"], nni: true, nniSpace: { a: 1 } },
      metrics: { source: "file", path: "m" },
    };
    for (const document of [whole, workflow, nni]) expect(documentFrom(draftFrom(document), {})).toEqual(document);
  });

  it("keeps the type of each choice", () => {
    const values = ["adam", "two words", "1", 1, true, null, "", " a, b ", 'say "x"', "[", [64, [1, 2]], { a: "]," }];
    expect(choicesFrom(choicesText(values))).toEqual(values);
    expect(choicesFrom("甲，乙, ,0.5,")).toEqual(["甲", "乙", 0.5]);
  });

  it("keeps the words of a command", () => {
    const words = ["sh", "-c", "echo 'a b'\n\"$1\" \\", "", "{{ parameters.x }}"];
    expect(splitWords(commandLine(words))).toEqual(words);
  });

  it("leaves what is no number to the server", () => {
    expect([".5", " 3 ", "", "1,5", "1e999"].map(numberFrom)).toEqual([0.5, 3, undefined, "1,5", "1e999"]);
  });
});
