// Between what a field holds, which is text, and the values of a study's document.
import { parseExact } from "../exactJson";
import { NUMBER } from "../model";

export function textOf(value: unknown): string {
  return value == null ? "" : typeof value === "string" ? value : JSON.stringify(value);
}

function jsonOrText(text: string): unknown {
  try {
    return parseExact(text);
  } catch {
    return text;
  }
}

/** What is not a number stays text, and the server says what is wrong with it. */
export function numberFrom(typed: string): unknown {
  const text = typed.trim();
  if (!NUMBER.test(text) || !Number.isFinite(Number(text))) return text || undefined;
  const exact = jsonOrText(text);
  return typeof exact === "string" ? Number(text) : exact;
}

/** Values are parted by the commas outside quotes and brackets. One that is not JSON is a text. */
export function choicesFrom(typed: string): unknown[] {
  const pieces = [""];
  let depth = 0;
  for (const token of typed.match(/"(?:[^"\\]|\\.)*"|[^]/g) ?? []) {
    if (token === "[" || token === "{") depth++;
    if (token === "]" || token === "}") depth = Math.max(0, depth - 1);
    if (!depth && (token === "," || token === "，")) pieces.push("");
    else pieces[pieces.length - 1] += token;
  }
  return pieces.flatMap((piece) => (piece.trim() ? [jsonOrText(piece.trim())] : []));
}

export function choicesText(values: readonly unknown[]): string {
  const isBare = (value: unknown) =>
    typeof value === "string" && /^[^\s,，"[\]{}]+( [^\s,，"[\]{}]+)*$/.test(value) && jsonOrText(value) === value;
  return values.map((value) => (isBare(value) ? value : JSON.stringify(value))).join(", ");
}

/** The line that `splitWords` reads as these words. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) => (/^[^\s'"\\]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
