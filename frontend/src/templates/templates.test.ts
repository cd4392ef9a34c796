import { describe, expect, test } from "vitest";
import { resolve, splitWords } from "./commands";
import { draftFrom, specFrom, withFieldPassed, withoutField } from "./form/draft";
import type { Argument, TemplateSpec } from "./spec";
import cases from "./value-cases.json";
import { problemWith } from "./values";

const SPEC: TemplateSpec = {
  name: "t",
  title: "Train",
  image: "python",
  command: [
    "run",
    "--rate",
    { inputValue: "rate" },
    { concat: ["-s", { inputValue: "seed" }] },
    { outputPath: "rate" },
  ],
  environment: { RATE: { inputValue: "rate" } },
  arguments: [{ name: "rate", label: "Rate", default: "0.10" }, { name: "seed" }],
  inputs: [],
  outputs: [{ name: "rate" }],
  translations: { zh: { title: "训练", "arguments.rate.label": "学习率" } },
};

function words(spec: TemplateSpec, values: Record<string, string> = {}) {
  const all = spec.command?.flatMap((part) => resolve(part, spec, new Map(Object.entries(values))));
  return all?.map((pieces) => pieces.map(({ text }) => text).join(""));
}

// The server's tests read the same cases.
test.each(cases)("values of $argument are judged as on the server", ({ argument, fit, unfit }) => {
  const fits = (text: string) => !problemWith({ name: "a", ...argument } as Argument, text);
  expect([...fit, ...unfit].filter(fits)).toEqual(fit);
});

test("a command line is split as a shell would", () => {
  expect(splitWords(String.raw` python -c 'a "b"'"c \" \n" d\ e '' `)).toEqual([
    "python",
    "-c",
    'a "b"c " \\n',
    "d e",
    "",
  ]);
  expect(splitWords("echo 'a")).toBeUndefined();
});

describe("a draft", () => {
  test("gives back the spec that it was made from", () => {
    expect(specFrom(draftFrom(SPEC))).toEqual(SPEC);
  });

  test("carries a rename into the command, and drops only the translations of changed texts", () => {
    const draft = draftFrom(SPEC);
    const renamed = draft.arguments.map((each) => (each.name === "rate" ? { ...each, name: "lr" } : each));
    const spec = specFrom({ ...draft, title: "Fit", arguments: renamed });
    expect(spec.command).toEqual(SPEC.command?.with(2, { inputValue: "lr" }));
    expect(spec.translations).toEqual({ zh: { "arguments.lr.label": "学习率" } });
  });

  test("loses a removed argument's flag and variable", () => {
    const spec = specFrom(withoutField(draftFrom(SPEC), "arguments", 0));
    expect([words(spec), spec.environment]).toEqual([["run", "-s", "‹rate›"], {}]);
  });

  test("passes an optional argument only when it is given", () => {
    const spec = specFrom(withFieldPassed(draftFrom({ ...SPEC, command: ["run"] }), "arguments", 1));
    expect([words(spec), words(spec, { seed: "7" })]).toEqual([["run"], ["run", "--seed", "7"]]);
  });
});
