import { expect, test } from "vitest";
import { destinationOf } from "./destination";
import { draftOf, newDraft, requestOf } from "./setup";

test("a page goes on only to a place inside its workload", () => {
  const to = (wanted) => destinationOf("/open/w1/", wanted, "http://localhost");
  expect(to("/open/w1/lab/tree/a%20b.ipynb?x=1#cell")).toBe("/open/w1/lab/tree/a%20b.ipynb?x=1#cell");
  const elsewhere = [null, "", "//host.invalid/open/w1/", "javascript:1", "/open/w12/", "/open/w1/%2e%2e/w2/"];
  for (const wanted of elsewhere) expect(to(wanted)).toBe("/open/w1/");
});

test("editing keeps the resources that have no field", () => {
  const resources = { cpu: "2", "ephemeral-storage": "5Gi", "amd.com/gpu": "1", "example.org/dongle": "2" };
  const draft = draftOf({ image: null, resources, cluster: "east", group: "gpus", idle_seconds: null } as never);
  expect(requestOf(draft, [])).toEqual({ resources, cluster: "east", group: "gpus" });
});

test("an untouched form asks for no resources, in the first place that it offers", () => {
  const places = [{ cluster: "east", group: "small", way: "pod" as const }];
  expect(requestOf({ ...newDraft(), memory: " " }, places)).toEqual({ resources: {}, cluster: "east", group: "small" });
});
