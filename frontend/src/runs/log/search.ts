/** Matches the text as typed, in either case. */
export function patternFor(query: string): RegExp {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
}

/** Adds to `found` where each match starts, looking from the line with index `first`, which lies at `position`. */
export function findMatches(lines: readonly string[], query: string, first = 0, position = 0, found: number[] = []) {
  if (!query) return found;
  const pattern = patternFor(query);
  for (let index = first; index < lines.length; index++) {
    const line = lines[index] ?? "";
    while (pattern.test(line)) found.push(position + pattern.lastIndex - query.length);
    position += line.length + 1;
  }
  return found;
}

/** The index of the first of the sorted positions that is not before `position`. */
export function firstFrom(positions: readonly number[], position: number): number {
  let [low, high] = [0, positions.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((positions[middle] ?? 0) < position) low = middle + 1;
    else high = middle;
  }
  return low;
}
