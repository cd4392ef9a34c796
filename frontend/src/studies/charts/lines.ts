// Where the lines of parallel coordinates lie, and how they are drawn.
import type { Coordinates } from "./axes";
import { COLOURS } from "./look";

export const AXES_HEIGHT = 300;
export const [SIDE, TOP, BOTTOM] = [64, 34, AXES_HEIGHT - 10];
const WITHIN_REACH = 6;

export const heightOf = (share: number) => BOTTOM - share * (BOTTOM - TOP);
export const shareAt = (y: number) => (BOTTOM - y) / (BOTTOM - TOP);

export interface PlacedLine {
  number: number;
  score: number | null;
  /** On each axis. NaN where the trial has no value. */
  heights: number[];
}

/** The worst come first, so that the best are drawn over them. */
export function placeLines(
  { lines }: Coordinates,
  place: (value: number, axis: number) => number,
  scored: number,
  lowFirst: boolean,
): PlacedLine[] {
  const merit = ({ score }: PlacedLine) => (score === null ? -Number.MAX_VALUE : lowFirst ? -score : score);
  return lines
    .map(({ number, values }) => ({
      number,
      score: values[scored] ?? null,
      heights: values.map((value, axis) => (value === null ? NaN : place(value, axis))),
    }))
    .sort((one, other) => merit(one) - merit(other));
}

export function pathOf({ heights }: PlacedLine, gap: number): string {
  const verb = (axis: number) => (Number.isFinite(heights[axis - 1]) ? "L" : "M");
  return heights
    .map((y, axis) => (Number.isFinite(y) ? `${verb(axis)}${SIDE + axis * gap} ${y.toFixed(1)}` : ""))
    .join("");
}

export function lineAt(lines: readonly PlacedLine[], gap: number, x: number, y: number): PlacedLine | undefined {
  const [axis, along] = [Math.floor((x - SIDE) / gap), ((x - SIDE) % gap) / gap];
  let [nearest, least]: [PlacedLine | undefined, number] = [undefined, WITHIN_REACH];
  for (const line of lines) {
    const [from = NaN, to = NaN] = [line.heights[axis], line.heights[axis + 1]];
    const distance = Math.abs(from + (to - from) * along - y);
    if (distance <= least) [nearest, least] = [line, distance];
  }
  return nearest;
}

interface Picture {
  lines: readonly PlacedLine[];
  brushed: ReadonlySet<number> | undefined;
  best: readonly number[];
  gap: number;
  width: number;
}

/** A line's strength follows its place among the trials and not its value, which one outlier would flatten. */
export function paint(canvas: HTMLCanvasElement, { lines, brushed, best, gap, width }: Picture): void {
  [canvas.width, canvas.height] = [width * devicePixelRatio, AXES_HEIGHT * devicePixelRatio];
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const thinning = (count: number) => Math.min(1, Math.max(0.12, Math.sqrt(80 / count)));
  function draw(line: PlacedLine, colour: string, alpha: number, lineWidth: number) {
    Object.assign(pen as CanvasRenderingContext2D, { strokeStyle: colour, globalAlpha: alpha, lineWidth });
    pen?.stroke(new Path2D(pathOf(line, gap)));
  }
  const isKept = ({ number }: PlacedLine) => !brushed || brushed.has(number);
  const [strength, front] = [thinning(brushed?.size ?? lines.length), new Set(best)];
  for (const line of lines) if (!isKept(line)) draw(line, COLOURS.other, 0.7 * thinning(lines.length), 1);
  // Faded all at once, since thousands of very faint lines add up to a strong and rounded colour.
  Object.assign(pen, { globalCompositeOperation: "destination-out", globalAlpha: 0.75 });
  pen.fillRect(0, 0, width, AXES_HEIGHT);
  pen.globalCompositeOperation = "source-over";
  lines.forEach((line, place) => {
    const merit = (place + 1) / lines.length;
    if (isKept(line))
      draw(
        line,
        merit > 0.5 ? COLOURS.succeeded : COLOURS.other,
        (0.4 + 0.55 * merit ** 4) * strength,
        strength < 1 ? 1 : 1.25,
      );
  });
  for (const line of lines)
    if (isKept(line) && front.has(line.number)) draw(line, COLOURS.best, thinning(8 * front.size), 2);
}
