import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { complaintIn, layOut, onOneLine } from "./answers";
import { type Call, contentTypeOf, urlOf } from "./calls";
import { chatBody, readChat } from "./chatStream";
import { curlLine, KEY_VARIABLE } from "./curl";
import { MOST_BYTES, readContent } from "./reading";
import { sampleBody, sampleShape, valuesIn } from "./samples";

const DATATYPES = "BOOL UINT8 UINT16 UINT32 UINT64 INT8 INT16 INT32 INT64 FP16 FP32 FP64 BYTES".split(" ");
const SHAPES = [undefined, [], [-1], [0], [2, 0, 3], [-1, 4], [-1, -1], [3, 40], [-1, 3, -1, -1]];
const shapeOf = (value: unknown): number[] => (Array.isArray(value) ? [value.length, ...shapeOf(value[0])] : []);

describe("a sample request", () => {
  test.each(DATATYPES)("of %s has as many values as its shape says, and of the right type", (datatype) => {
    for (const shape of SHAPES) {
      const input = { name: '名 "x"\\', datatype, shape };
      const [sent] = JSON.parse(sampleBody("open-inference", [input])).inputs;
      expect(sent).toMatchObject({ name: input.name, datatype, shape: sampleShape(input) });
      expect(sent.data).toHaveLength(valuesIn([input]));
      const fits = { BOOL: (value) => value === true, BYTES: (value) => typeof value === "string" }[datatype];
      expect(sent.data.every(fits ?? (datatype.includes("INT") ? Number.isInteger : Number.isFinite))).toBe(true);
    }
  });

  test("goes on one line with its digits and its texts as they are", () => {
    expect(onOneLine('{\n  "a  ,:": [\n    18446744073709551615,1.0\n  ]\n}')).toBe(
      '{"a  ,:": [18446744073709551615, 1.0]}',
    );
  });

  test("keeps fixed sizes, and is one row", () => {
    expect(sampleShape({ name: "x", datatype: "FP32", shape: [-1, 3, -1, 224] })).toEqual([1, 3, 32, 224]);
  });

  test("for :predict nests each input by its shape", () => {
    const inputs = [[], [2], [-1, 2, 3]].map((shape, at) => ({ name: `x${at}`, datatype: "FP32", shape }));
    expect(Object.values(JSON.parse(sampleBody("tensorflow-serving", inputs)).inputs).map(shapeOf)).toEqual([
      [],
      [2],
      [1, 2, 3],
    ]);
  });
});

describe("an answer", () => {
  test("keeps every digit, and its lists of values on a line", () => {
    expect(layOut('{"a":[18446744073709551615,1.0,-1e-7],"b":[{},[]],"c":"\\u540d,[\\""}')).toBe(
      '{\n  "a": [18446744073709551615, 1.0, -1e-7],\n  "b": [\n    {},\n    []\n  ],\n  "c": "名,[\\""\n}',
    );
  });

  test("is the same value when a long list is broken into lines", () => {
    const value = { data: [Array.from({ length: 500 }, (_, at) => at / 7), [1, { a: null }]] };
    const lines = layOut(JSON.stringify(value));
    expect(JSON.parse(lines)).toEqual(value);
    expect(Math.max(...lines.split("\n").map((line) => line.length))).toBeLessThan(80);
  });

  test("that is no JSON stays as it is", () => expect(layOut("<b>[1,2</b>")).toBe("<b>[1,2</b>"));

  test("gives its complaint in each server's form", () => {
    const bodies = ['{"error":"no"}', '{"error":{"message":"no"}}', '{"code":503,"message":"no"}', '{"detail":"no"}'];
    expect(bodies.map(complaintIn)).toEqual(["no", "no", "no", "no"]);
    expect(["null", "[]", "<h1>"].map(complaintIn)).toEqual([undefined, undefined, undefined]);
  });
});

describe("the content of an answer", () => {
  const bodyOf = (...parts: number[][]) =>
    new ReadableStream<Uint8Array<ArrayBuffer>>({
      start(controller) {
        for (const part of parts) controller.enqueue(Uint8Array.from(part));
        controller.close();
      },
    });

  test("is told as it comes, also where a character is cut in two", async () => {
    const told: unknown[] = [];
    const whole = await readContent({ body: bodyOf([0x61, 0xe5], [0x90, 0x8d]) }, ({ text }) => told.push(text));
    expect([told, whole.text, whole.size, whole.isCut]).toEqual([["a", "a名"], "a名", 4, false]);
  });

  test.each([[0xff], [0], [0xe5]])("is no text with the byte %i, and is kept", async (byte) => {
    expect(await readContent({ body: bodyOf([0x61], [byte]) })).toMatchObject({ text: undefined, size: 2 });
  });

  test("that has no end is cut", async () => {
    const body = new ReadableStream<Uint8Array<ArrayBuffer>>({
      pull: (controller) => controller.enqueue(new Uint8Array(3_000_000).fill(0x61)),
    });
    expect(await readContent({ body })).toMatchObject({ size: MOST_BYTES, isCut: true });
  });
});

describe("a path", () => {
  const address = "http://host/serve/p/s";
  test("lies below the address", () => expect(urlOf(address, "/a b?c=名#d")).toBe(`${address}/a%20b?c=%E5%90%8D`));
  test.each(["../other/", "a/%2e%2e/%2E%2e/x", "..\\x"])("cannot leave it by %s", (path) =>
    expect(urlOf(address, path)).toBeUndefined(),
  );
});

describe("the curl line", () => {
  /** The words that a real shell makes of it. */
  function wordsOf(url: string, call: Call, needsKey = true): string[] {
    const script = `curl() { printf '%s\\0' "$@"; }\n${curlLine(url, call, needsKey)}`;
    const env = { ...process.env, [KEY_VARIABLE]: "a key" };
    return execFileSync("sh", ["-c", script], { env, encoding: "utf8" }).split("\0").slice(0, -1);
  }

  test.each(["it's", '{"a": "$HOME `echo` \\n !"}', "@file", "two\n\tlines\\\n", "名 😀", "''", "~", "a=b *"])(
    "gives curl the body %j as it is",
    (body) => {
      const url = "http://host/it's?a=1&b=$c";
      const headers = ["-H", "Authorization: Bearer a key", "-H", `Content-Type: ${contentTypeOf(body)}`];
      expect(wordsOf(url, { method: "POST", path: "", body })).toEqual([url, ...headers, "--data-raw", body]);
    },
  );

  test.each(["a\0b", "a\r\nb", "1".repeat(200_000)])("reads from a file what cannot be pasted (%#)", (body) => {
    expect(wordsOf("http://host/", { method: "POST", path: "", body }).at(-1)).toBe("@request.body");
  });

  test("names the method only where curl would take another", () => {
    const words = (method: string) => wordsOf("http://host/", { method, path: "" }, false).slice(0, -1);
    expect(["GET", "POST", "HEAD"].map(words)).toEqual([[], ["-X", "POST"], ["--head"]]);
  });

  test("keeps curl from reading brackets as a range", () => {
    expect(wordsOf("http://host/?a[]=1", { method: "GET", path: "" })[0]).toBe("--globoff");
  });
});

describe("a chat", () => {
  const chunk = (content: string | null, finish_reason: string | null = null) =>
    `data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason }] })}\r\n\r\n`;

  async function readByteByByte(text: string) {
    const stream = new ReadableStream<Uint8Array>({
      start(controller) {
        for (const byte of new TextEncoder().encode(text)) controller.enqueue(Uint8Array.of(byte));
        controller.close();
      },
    });
    let said = "";
    const reason = await readChat(stream, (piece) => (said += piece));
    return { said, reason };
  }

  test("is put together wherever its bytes are cut", async () => {
    const text = `: ping\n\n${chunk("你好 ")}${chunk("😀\n")}${chunk(null, "length")}data: {"choices":[]}\n\ndata: [DONE]\n\n`;
    expect(await readByteByByte(text)).toEqual({ said: "你好 😀\n", reason: "length" });
  });

  test("that breaks off has no reason", async () => {
    expect(await readByteByByte(`${chunk("a")}data: {"cho`)).toEqual({ said: "a", reason: undefined });
  });

  test("fails with the error in its stream", async () => {
    await expect(readByteByByte('data: {"error":{"message":"Out of memory."}}\n\n')).rejects.toThrow("Out of memory.");
  });

  test("sends a temperature of 0, and leaves out what is not set", () => {
    const body = chatBody("m", [{ role: "user", content: "a" }], { system: "", maxTokens: null, temperature: 0 });
    expect(JSON.parse(body)).toEqual({
      model: "m",
      messages: [{ role: "user", content: "a" }],
      temperature: 0,
      stream: true,
    });
  });
});
