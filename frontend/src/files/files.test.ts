import { expect, test } from "vitest";
import { indentJson } from "./json";
import { fromTaskPath, nameForTasks } from "./places";

test("JSON is laid out with every digit and every string as written", () => {
  const text = String.raw`{"id":3544790567247868102,"a, b":["{\"x\": [1]}",{ }],"id":1.10}`;
  expect(indentJson(text).split("\n")).toEqual([
    "{",
    '  "id": 3544790567247868102,',
    '  "a, b": [',
    String.raw`    "{\"x\": [1]}",`,
    "    {}",
    "  ],",
    '  "id": 1.10',
    "}",
  ]);
});

test("a task's path and a workspace's translate into each other", () => {
  expect(nameForTasks("shared", "数据/a b.csv")).toBe("/workspaces/shared/数据/a b.csv");
  expect(fromTaskPath("/workspaces/private//a/./b/")).toEqual({ area: "private", path: "a/b" });
  expect(fromTaskPath("/workspaces/shared-old/a")).toBeUndefined();
  expect(nameForTasks("storage", "artifacts/run/model.tgz")).toBe("run/model.tgz");
  expect(nameForTasks("storage", "logs/run/main.log")).toBeUndefined();
});
