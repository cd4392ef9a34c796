import { expect, test } from "vitest";
import { lastLines, LogBuffer, wholeCharacters } from "./buffer";
import { stretchesOf } from "./colours";
import cases from "./point-cases.json";
import { findMatches } from "./search";

const bytesOf = (text) => new TextEncoder().encode(text);

function filled(texts, capacity?) {
  const buffer = new LogBuffer(capacity);
  for (const text of texts) buffer.append({ offset: buffer.end, next_offset: buffer.end + bytesOf(text).length, text });
  return buffer;
}

const TERMINAL =
  "plain <b>\r\n\x1b[31mred\nstill\x1b[m not\n 10%\r 50%\x1b[K\r100%\r\x1b[2K\n\x1b]0;title\x07end\x1b[?25h";

test("a log reads the same wherever its chunks are cut", () => {
  for (let cut = 0; cut <= TERMINAL.length; cut++) {
    const buffer = filled([TERMINAL.slice(0, cut), TERMINAL.slice(cut)]);
    expect(buffer.plain).toEqual(["plain <b>", "red", "still not", "100%", "end"]);
    expect(buffer.styled).toEqual(filled([TERMINAL]).styled);
  }
});

test.each(cases)("points of metrics are left out wherever a chunk ends: $log", ({ log, shown }) => {
  for (let cut = 0; cut <= log.length; cut++) {
    const lines = (shown ?? log).split("\n").map((line) => line.split("\r").at(-1));
    expect(filled([log.slice(0, cut), log.slice(cut)]).plain).toEqual(lines);
  }
});

test("a colour lasts across lines until it is reset", () => {
  const red = "color:var(--ansi-red)";
  expect(filled([TERMINAL]).styled.map(stretchesOf)).toEqual([
    [],
    [{ from: 0, to: 3, style: red }],
    [{ from: 0, to: 5, style: red }],
    [],
    [],
  ]);
});

test("a very long line is coloured at its start and says how much of it was cut", () => {
  const buffer = filled([`\x1b[1m${"x".repeat(100_000)}`]);
  expect(buffer.plain[0]).toBe(`${"x".repeat(20_000)}… [+80,000]`);
  expect(stretchesOf(buffer.styled[0])).toEqual([{ from: 0, to: expect.any(Number), style: "font-weight:700" }]);
});

test("a chunk that comes twice shows once", () => {
  const buffer = filled(["a\n", "b\n"]);
  buffer.append({ offset: 2, next_offset: 4, text: "b\n" });
  expect([buffer.plain, buffer.lineCount]).toEqual([["a", "b", ""], 2]);
});

test("an endless log keeps only its end", () => {
  const buffer = filled(
    Array.from({ length: 1000 }, (_, at) => `${1000 + at}\n`),
    { bytes: 100, lines: 100 },
  );
  expect(buffer.end - buffer.start).toBeLessThanOrEqual(100);
  expect([buffer.plain[0], buffer.plain.at(-2)]).toEqual([`${1000 + buffer.start / 5}`, "1999"]);
});

test.each([
  [7, 100],
  [11, 2],
  [1000, 3],
  [1000, 1],
])("loading earlier by %d bytes or %d lines gives the whole log", (size, lines) => {
  const text = `\n\n第一行\nsecond\n\n${"长".repeat(20)}\nlast\n`;
  const bytes = bytesOf(text);
  const before = (end) => lastLines(bytes.subarray(Math.max(0, end - size), end), Math.max(0, end - size), lines);
  const buffer = new LogBuffer();
  buffer.append(before(bytes.length));
  for (let turns = 0; buffer.start > 0 && turns < 100; turns++) buffer.prepend(before(buffer.start));
  expect(buffer.plain).toEqual(text.split("\n"));
});

test("the last lines are whole ones", () => {
  expect(lastLines(bytesOf("a\nb\nc\n"), 0, 2)).toEqual({ offset: 2, next_offset: 6, text: "b\nc\n" });
  expect(lastLines(bytesOf("ut\nsecond\nthird"), 50, 9).text).toBe("second\nthird");
});

test("half a character is left to the stream", () => {
  expect(wholeCharacters(bytesOf("a训").subarray(0, 3))).toEqual(bytesOf("a"));
  expect(wholeCharacters(bytesOf("ab"))).toEqual(bytesOf("ab"));
});

test("a search takes its text literally, in either case", () => {
  expect(findMatches(["Loss (a.b)", "axb loss"], "loss")).toEqual([0, 15]);
  expect(findMatches(["Loss (a.b)", "(axb"], "(a.b")).toEqual([5]);
});

test("a log that is read whole each time keeps what only grew, and drops what slid out of its tail", () => {
  const buffer = new LogBuffer();
  buffer.replace("one\ntw");
  expect(buffer.replace("one\ntwo\nthree")).toBe(1);
  expect(buffer.plain).toEqual(["one", "two", "three"]);
  expect(buffer.replace("three\nfour")).toBe(0);
  expect(buffer.plain).toEqual(["three", "four"]);
});
