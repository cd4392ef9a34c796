/** Without the digest, where a tag names it too. */
export function withoutDigest(reference: string): string {
  const [name = "", digest] = reference.split("@");
  return !digest || /:[^/]+$/.test(name) ? name : reference;
}

/** Such as `trainer:v2`, or `trainer@sha256:0123456789ab`. */
export function shortName(reference: string): string {
  const last = withoutDigest(reference).split("/").at(-1) ?? "";
  return last.replace(/(@\w+:\w{12})\w+$/, "$1");
}

export function linesOf(text: string): string[] {
  return text.split(/\r?\n/).flatMap((line) => line.trim() || []);
}
