const TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
const MAX_INDENT = 40;

/** Lays out valid JSON without parsing it, which would round long numbers and drop repeated keys. */
export function indentJson(text: string): string {
  let depth = 0;
  const lineBreak = (change: number) => `\n${"  ".repeat(Math.min((depth += change), MAX_INDENT))}`;
  const pieces = (text.match(TOKEN) ?? []).map((token) => {
    if (token === "{" || token === "[") return token + lineBreak(1);
    if (token === "}" || token === "]") return lineBreak(-1) + token;
    if (token === ",") return token + lineBreak(0);
    if (token === ":") return ": ";
    return token.startsWith('"') ? token : token.replace(/\s/g, "");
  });
  return pieces.join("");
}
