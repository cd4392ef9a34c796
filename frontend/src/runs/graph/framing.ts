import type { Viewport } from "@xyflow/react";
import { arrange, type Arrangement, type Placed, type Shape } from "./arrangement";
import type { Direction } from "./flow";

interface Size {
  width: number;
  height: number;
}

const MARGIN = 32;
/** Below this, names cannot be read. */
const LEGIBLE_ZOOM = 0.62;

function fittingZoom(graph: Size, screen: Size): number {
  return Math.min(1, (screen.width - 2 * MARGIN) / graph.width, (screen.height - 2 * MARGIN) / graph.height);
}

/** From left to right, as in the editor, unless that is too wide to read and the other way fits clearly better. */
export function directionFor(shapes: readonly Shape[], screen: Size): Direction {
  const sideways = fittingZoom(arrange(shapes, "LR"), screen);
  return sideways < 0.8 && fittingZoom(arrange(shapes, "TB"), screen) > 1.1 * sideways ? "TB" : "LR";
}

/** The whole graph if it stays legible, and otherwise the part around `focus`. */
export function frame(graph: Arrangement, screen: Size, focus: Placed): Viewport {
  const zoom = Math.max(LEGIBLE_ZOOM, fittingZoom(graph, screen));
  const along = (room: number, length: number, start: number, extent: number) => {
    const spare = room - length * zoom;
    if (spare >= 2 * MARGIN - 1) return spare / 2;
    const centred = Math.max(MARGIN, (room - extent * zoom) / 2) - start * zoom;
    return Math.min(MARGIN, Math.max(spare - MARGIN, centred));
  };
  return {
    zoom,
    x: along(screen.width, graph.width, focus.x, focus.width),
    y: along(screen.height, graph.height, focus.y, focus.height),
  };
}

/** The least move that shows the box, or at least its top left corner. */
export function bringIntoView({ x, y, zoom }: Viewport, screen: Size, box: Placed): Viewport {
  const along = (offset: number, room: number, start: number, extent: number) =>
    Math.max(MARGIN - start * zoom, Math.min(offset, room - MARGIN - (start + extent) * zoom));
  return { zoom, x: along(x, screen.width, box.x, box.width), y: along(y, screen.height, box.y, box.height) };
}
