import type { Cond, Part, TemplateSpec } from "./spec";

/** A stretch of one word. `from` tells what it was filled in from. */
export interface Piece {
  text: string;
  from?: "value" | "input" | "output" | "missing";
}
export type Values = ReadonlyMap<string, string | undefined>;

/** The words that a part yields for these values. Paths, which only a run knows, are shown by their names. */
export function resolve(part: Part, spec: TemplateSpec, values: Values): Piece[][] {
  const argument = (name: string) => spec.arguments?.find((each) => each.name === name);
  const valueOf = (name: string) => values.get(name) ?? argument(name)?.default ?? undefined;
  const isPresent = (name: string) => !argument(name) || argument(name)?.required || valueOf(name) !== undefined;
  const holds = (cond: Cond) => {
    if (typeof cond === "boolean") return cond;
    return "isPresent" in cond ? isPresent(cond.isPresent) : valueOf(cond.inputValue) === "true";
  };
  const all = (parts: Part[] = []) => parts.flatMap((inner) => resolve(inner, spec, values));

  if (typeof part === "string") return [[{ text: part }]];
  if ("concat" in part) return [all(part.concat).flat()];
  if ("if" in part) return all(holds(part.if.cond) ? part.if.then : part.if.else);
  if ("outputPath" in part) return [[{ text: `‹${part.outputPath}›`, from: "output" }]];
  if ("inputPath" in part) return isPresent(part.inputPath) ? [[{ text: `‹${part.inputPath}›`, from: "input" }]] : [];
  const text = valueOf(part.inputValue);
  if (text !== undefined)
    return [[{ text: argument(part.inputValue)?.type === "secret" ? "••••••" : text, from: "value" }]];
  return isPresent(part.inputValue) ? [[{ text: `‹${part.inputValue}›`, from: "missing" }]] : [];
}

/** Splits a command line as a shell would, with no expansion. Undefined if a quote is left open. */
export function splitWords(line: string): string[] | undefined {
  const piece = /\s+|'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|([^\s'"\\]+)/y;
  const words: string[] = [];
  let word: string | undefined;
  while (piece.lastIndex < line.length) {
    const match = piece.exec(line);
    if (!match) return undefined;
    const [, single, double, escaped, bare] = match;
    if (escaped === "\n") continue;
    const text = single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? bare;
    if (text === undefined && word !== undefined) words.push(word);
    word = text === undefined ? undefined : (word ?? "") + text;
  }
  return word === undefined ? words : [...words, word];
}

/** As a POSIX shell, and `splitWords`, read it back. */
export function quoteWord(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
