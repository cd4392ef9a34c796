import { expect, test } from "vitest";
import { isInternal, readableJson } from "./values";

test("JSON keeps every digit and loses only needless escapes", () => {
  expect(readableJson('[3544790567247868102,\n1.0,\n{"\\u8bad":"\\u0024 a,\\n b"}]')).toBe(
    '[3544790567247868102, 1.0, {"训": "$ a,\\n b"}]',
  );
  expect(readableJson(`{"a":"${"x".repeat(80)}"}`)).toBe(`{\n  "a": "${"x".repeat(80)}"\n}`);
  expect(readableJson("not  [json,")).toBe("not  [json,");
});

test("a compiler's own names are internal, but not a user's that it had to respell", () => {
  const names = ["table--digest", "arguments--json", "rate", "training-data--0123456789", "model--artifact"];
  expect(names.filter(isInternal)).toEqual(["table--digest", "arguments--json"]);
});
