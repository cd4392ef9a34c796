import { expect, test } from "vitest";
import { cut, tidied, topFolder } from "./parts";

const chosen = (...paths: string[]) => paths.map((path) => ({ path, file: new File([], "any") }));

test("parts run across the ends of files", async () => {
  const files = ["ab", "", "cdefghi", "j"].map((text) => new Blob([text]));
  const texts = await Promise.all(cut(files, 4).map((pieces) => new Blob(pieces).text()));
  expect(texts).toEqual(["abcd", "efgh", "ij"]);
});

test("a dropped folder and a chosen one give the same paths", () => {
  const files = tidied(chosen("/pets/b.png", "/pets/.DS_Store", "/pets/._b.png", "/pets/a/c.png"));
  expect(files.map(({ path }) => path)).toEqual(["pets/a/c.png", "pets/b.png"]);
  expect([topFolder(files), topFolder(chosen("pets")), topFolder(chosen("a/1", "ab/2"))]).toEqual([
    "pets",
    undefined,
    undefined,
  ]);
});
