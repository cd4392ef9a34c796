import { expect, test } from "vitest";
import { shortName } from "./references";

const DIGEST = `sha256:${"0123456789abcdef".repeat(4)}`;

test.each([
  ["python:3.12", "python:3.12"],
  [`registry.example.org:5000/cubeyard/p1/trainer:v2@${DIGEST}`, "trainer:v2"],
  [`registry.example.org:5000/trainer@${DIGEST}`, "trainer@sha256:0123456789ab"],
])("%s is shown as %s", (reference, shown) => expect(shortName(reference)).toBe(shown));
