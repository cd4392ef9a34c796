import { expect, test } from "vitest";
import { lanes, Passage, pieces, type Span } from "./offsets";

const FAMILY = "👨‍👩‍👧";

function select(text: string, words: string) {
  const start = text.indexOf(words);
  return new Passage(text).selected(start, start + words.length);
}

test("a selection is counted in code points", () => {
  expect(select("😀😀 in 北京", "北京")).toEqual([6, 8]);
  expect(select("𠮷野家 Ada", "𠮷野家")).toEqual([0, 3]);
  expect(select(`${FAMILY} a\r\nAda`, "Ada")).toEqual([9, 12]);
  expect(new Passage("😀😀 in 北京").slice([1, 5])).toBe("😀 in");
});

test("a selection loses its blanks, and one of blanks alone is none", () => {
  expect(select("to  Ada\u3000\nnow", "  Ada\u3000\n")).toEqual([4, 7]);
  expect(select("a   b", "   ")).toBeUndefined();
  expect(new Passage("abc").selected(1, 1)).toBeUndefined();
  expect(new Passage("abc").selected(3, 1)).toEqual([1, 3]);
});

test("a selection never cuts a character as one sees it", () => {
  expect(new Passage("a😀b").selected(2, 4)).toEqual([1, 3]);
  expect(select(`a${FAMILY}b`, "👩")).toEqual([1, 6]);
  expect(select("cafe\u0301s", "cafe")).toEqual([0, 5]);
});

test("the keys walk by words in both directions, also where no blanks part them", () => {
  const passage = new Passage(` ${FAMILY} Ada,  北京大学 `);
  function walk(direction: 1 | -1) {
    const words = [];
    let word = passage.beside(direction > 0 ? 0 : passage.length, direction, "word");
    for (; word; word = passage.beside(word[direction > 0 ? 1 : 0], direction, "word")) words.push(passage.slice(word));
    return words;
  }
  expect(walk(1).slice(0, 3)).toEqual([FAMILY, "Ada", ","]);
  expect(walk(1).slice(3).join("")).toBe("北京大学");
  expect(walk(-1)).toEqual(walk(1).reverse());
});

test("a span is stretched by words or characters, and never to nothing", () => {
  const passage = new Passage("Ada 😀 Lovelace");
  expect(passage.stretched([0, 3], 1, "word")).toEqual([0, 5]);
  expect(passage.stretched([0, 5], 1, "grapheme")).toEqual([0, 7]);
  expect(passage.stretched([0, 7], 1, "word")).toEqual([0, 14]);
  expect(passage.stretched([0, 14], 1, "word")).toEqual([0, 14]);
  expect(passage.stretched([0, 14], -1, "word")).toEqual([0, 5]);
  expect(passage.stretched([7, 10], -1, "word")).toEqual([7, 10]);
  expect(passage.stretched([4, 5], -1, "grapheme")).toEqual([4, 5]);
});

test("overlapping spans are cut into pieces that make up the text, and get lines of their own", () => {
  const spans: Span[] = [
    [0, 6],
    [4, 9],
    [1, 2],
    [6, 8],
  ];
  expect(pieces(10, spans).map(({ span, covers }) => `${span.join("-")}:${covers}`)).toEqual([
    "0-1:0",
    "1-2:2,0",
    "2-4:0",
    "4-6:1,0",
    "6-8:3,1",
    "8-9:1",
    "9-10:",
  ]);
  expect(lanes(spans)).toEqual([0, 1, 1, 0]);
  expect(pieces(0, [])).toEqual([]);
});
