/** Start and end in code points, as the server and Python count. The end is not part of it. */
export type Span = [start: number, end: number];
export type Unit = "word" | "grapheme";

/** A text whose places are code points, where JavaScript and the DOM count UTF-16 units. */
export class Passage {
  /** The unit at which each code point starts, and last the text's end. */
  private readonly units = [0];
  private readonly segments: Record<Unit, Intl.Segments>;

  constructor(readonly text: string) {
    let unit = 0;
    for (const point of text) this.units.push((unit += point.length));
    const cut = (granularity: Unit) => new Intl.Segmenter(undefined, { granularity }).segment(text);
    this.segments = { word: cut("word"), grapheme: cut("grapheme") };
  }

  get length(): number {
    return this.units.length - 1;
  }

  slice([start, end]: Span): string {
    return this.text.slice(this.unitOf(start), this.unitOf(end));
  }

  /** What a selection means: whole characters as one sees them, without the blanks around them. */
  selected(fromUnit: number, toUnit: number): Span | undefined {
    const [from, to] = [Math.min(fromUnit, toUnit), Math.max(fromUnit, toUnit)];
    const chosen = this.text.slice(from, to);
    if (!chosen.trim()) return undefined;
    const first = this.around(this.pointOf(to - chosen.trimStart().length), "grapheme");
    const last = this.around(this.pointOf(from + chosen.trimEnd().length - 1), "grapheme");
    return first && last && [first[0], last[1]];
  }

  /** The nearest word or character after a place, or with -1 before it. Blanks are passed over. */
  beside(place: number, direction: 1 | -1, unit: Unit): Span | undefined {
    for (let at = place; ;) {
      const found = this.around(direction > 0 ? at : at - 1, unit);
      if (!found) return undefined;
      const rest: Span = direction > 0 ? [at, found[1]] : [found[0], at];
      if (this.slice(rest).trim()) return rest;
      at = direction > 0 ? found[1] : found[0];
    }
  }

  /** Moves a span's end by one word or character. Something always stays. */
  stretched([start, end]: Span, direction: 1 | -1, unit: Unit): Span {
    const edge = this.beside(end, direction, unit);
    if (!edge) return [start, end];
    if (direction > 0) return [start, edge[1]];
    return (edge[0] > start && this.selected(this.unitOf(start), this.unitOf(edge[0]))) || [start, end];
  }

  private around(point: number, unit: Unit): Span | undefined {
    const found = point >= 0 && this.segments[unit].containing(this.unitOf(point));
    return found ? [this.pointOf(found.index), this.pointOf(found.index + found.segment.length)] : undefined;
  }

  private unitOf(point: number): number {
    return this.units[point] ?? this.text.length;
  }

  /** The code point that holds this unit. */
  private pointOf(unit: number): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.unitOf(middle) <= unit) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

export interface Piece {
  span: Span;
  /** The indexes of the spans that cover it, the shortest first. */
  covers: number[];
}

/** Cuts a text wherever a span starts or ends, so that spans may overlap in any way. */
export function pieces(length: number, spans: readonly Span[]): Piece[] {
  const cuts = [...new Set([0, length, ...spans.flat()])].sort((a, b) => a - b);
  const position = new Map(cuts.map((cut, index) => [cut, index]));
  const all = cuts.slice(1).map((end, index): Piece => ({ span: [cuts[index] ?? 0, end], covers: [] }));
  for (const [index, [start, end]] of [...spans.entries()].sort(([, a], [, b]) => a[1] - a[0] - (b[1] - b[0]))) {
    for (const piece of all.slice(position.get(start), position.get(end))) piece.covers.push(index);
  }
  return all;
}

/** For each span the line on which it is underlined, so that those that overlap get different ones. */
export function lanes(spans: readonly Span[]): number[] {
  const [taken, ends]: [number[], number[]] = [[], []];
  for (const [index, [start, end]] of [...spans.entries()].sort(([, a], [, b]) => a[0] - b[0] || b[1] - a[1])) {
    const free = ends.findIndex((last) => last <= start);
    const lane = free < 0 ? ends.length : free;
    [taken[index], ends[lane]] = [lane, end];
  }
  return taken;
}
