import { isJson } from "./calls";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{},:]|[^\s[\]{},:"]+/g;
const WIDTH = 72;

/** JSON laid out with its numbers as they were spelled, and lists of values in lines. Other text stays as it is. */
export function layOut(text: string): string {
  if (!isJson(text)) return text;
  const tokens = text.match(TOKEN) ?? [];
  const lines = [""];
  const open: { isFlat: boolean }[] = [];
  const write = (piece: string) => (lines[lines.length - 1] += piece);
  const newLine = () => lines.push("  ".repeat(open.length));
  tokens.forEach((token, at) => {
    const next = tokens[at + 1];
    if (token === "[" || token === "{") {
      const isFlat = token === "[" ? next !== "[" && next !== "{" : next === "}";
      open.push({ isFlat });
      write(token);
      if (!isFlat) newLine();
    } else if (token === "]" || token === "}") {
      if (!open.pop()?.isFlat) newLine();
      write(token);
    } else if (token === ",") {
      write(",");
      if (open.at(-1)?.isFlat && (lines.at(-1) as string).length + (next?.length ?? 0) < WIDTH) write(" ");
      else newLine();
    } else if (token === ":") write(": ");
    else write(token.startsWith('"') ? JSON.stringify(JSON.parse(token)) : token);
  });
  return lines.join("\n");
}

/** The same JSON on one line. Other text stays as it is. */
export function onOneLine(text: string): string {
  if (!isJson(text)) return text;
  return (text.match(TOKEN) ?? []).map((token) => (token === "," || token === ":" ? `${token} ` : token)).join("");
}

/** The sentence in an error's body, in any of the forms that model servers and the gateway give it. */
export function complaintIn(text: string): string | undefined {
  if (!isJson(text)) return undefined;
  const body = JSON.parse(text) as { error?: { message?: unknown }; message?: unknown; detail?: unknown } | null;
  return [body?.error, body?.error?.message, body?.message, body?.detail].find((each) => typeof each === "string");
}
