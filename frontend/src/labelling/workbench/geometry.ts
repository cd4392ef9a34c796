/** Boxes in an image's own pixels, whatever size it is shown at. */
export type Box = [left: number, top: number, width: number, height: number];
export type Point = [x: number, y: number];
export interface Size {
  width: number;
  height: number;
}
/** Which edges a handle moves: -1 the left or top one, 1 the right or bottom one, 0 neither. */
export type Handle = readonly [across: -1 | 0 | 1, down: -1 | 0 | 1];

// prettier-ignore
export const HANDLES: readonly Handle[] = [[0, -1], [1, 0], [0, 1], [-1, 0], [-1, -1], [1, -1], [1, 1], [-1, 1]];

export const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));

/** `shown` is where the image is in the window. The point may lie outside it. */
export function toImage([x, y]: Point, shown: Size & { left: number; top: number }, image: Size): Point {
  return [((x - shown.left) * image.width) / shown.width, ((y - shown.top) * image.height) / shown.height];
}

/** Whole pixels inside the image, and at least one. */
function extent(from: number, to: number, limit: number): [start: number, length: number] {
  const start = clamp(Math.round(Math.min(from, to)), 0, limit - 1);
  return [start, clamp(Math.round(Math.max(from, to)), start + 1, limit) - start];
}

export function between(from: Point, to: Point, image: Size): Box {
  const [left, width] = extent(from[0], to[0], image.width);
  const [top, height] = extent(from[1], to[1], image.height);
  return [left, top, width, height];
}

/** It stops at the image's edge and keeps its size. */
export function moved([left, top, width, height]: Box, [dx, dy]: Point, image: Size): Box {
  const shift = (start: number, by: number, room: number) => (by ? clamp(Math.round(start + by), 0, room) : start);
  return [shift(left, dx, image.width - width), shift(top, dy, image.height - height), width, height];
}

/** An edge that is pulled past the opposite one turns the box over. */
export function resized([left, top, width, height]: Box, [across, down]: Handle, [dx, dy]: Point, image: Size): Box {
  return between(
    [left + (across < 0 ? dx : 0), top + (down < 0 ? dy : 0)],
    [left + width + (across > 0 ? dx : 0), top + height + (down > 0 ? dy : 0)],
    image,
  );
}

/** For keys: the top left corner stays, however long one is held. */
export function grown(box: Box, [dx, dy]: Point, image: Size): Box {
  return resized(box, [1, 1], [Math.max(dx, 1 - box[2]), Math.max(dy, 1 - box[3])], image);
}

/** The index of the smallest box at a point, so that one inside another can be reached. */
export function smallestAt(boxes: readonly Box[], [x, y]: Point): number | undefined {
  return boxes
    .map(([left, top, width, height], index) => ({
      index,
      area: width * height,
      holds: x >= left && x <= left + width && y >= top && y <= top + height,
    }))
    .filter(({ holds }) => holds)
    .sort((a, b) => a.area - b.area)[0]?.index;
}

/** A third of the part of the image that is in sight, in its middle. */
export function middleOf(from: Point, to: Point, image: Size): Box {
  const [left, top, width, height] = between(from, to, image);
  return between([left + width / 3, top + height / 3], [left + (2 * width) / 3, top + (2 * height) / 3], image);
}
