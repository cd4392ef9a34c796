import { expect, it } from "vitest";
import { LogBuffer } from "@/runs/log/buffer";
import { sizeOf } from "./frameworks";

function read(...texts: string[]): LogBuffer {
  const buffer = new LogBuffer();
  for (const text of texts) buffer.append({ offset: buffer.end, next_offset: buffer.end + text.length, text });
  return buffer;
}

it("counts the roles that a gang leaves out, and gives no size that only a run knows", () => {
  const gang = { framework: "ray", roles: { worker: { replicas: { inputValue: "workers" } } } };
  expect(["4", "", "many", undefined].map((text) => sizeOf(gang, () => text))).toEqual([5, 2, undefined, undefined]);
});

it("keeps a member's colours from the next member's line", () => {
  const { styled } = read("[rank 0 worker-0] \x1b[31mred\n[rank 1 ps-0] plain\n");
  expect(styled[1]).toBe("[rank 1 ps-0] plain");
});

it("shows an event without its mark and leaves out reports of trials, however the log is cut", () => {
  const log = '::event:: Loaded.\n::trial:: {"a": 1}\n+ echo "::event:: x"\n';
  for (let cut = 0; cut < log.length; cut++) {
    expect(read(log.slice(0, cut), log.slice(cut)).plain).toEqual(["▸ Loaded.", '+ echo "::event:: x"', ""]);
  }
});
