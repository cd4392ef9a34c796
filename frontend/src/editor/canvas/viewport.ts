import { getViewportForBounds, useReactFlowStoreApi, type Viewport } from "@xyflow/react";
import { useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { boundsOf, type Rectangle } from "../model/geometry";

export const MIN_ZOOM = 0.03;
/** The padding keeps the graph clear of the tools in the corner. */
export const FIT = { padding: { x: "32px", y: "68px" }, maxZoom: 1 } as const;

/** The view that shows these boxes. The canvas waits for it, so that no node is first drawn at another zoom. */
export function useFirstViewport(boxes: () => Rectangle[]) {
  const { optionsStore, viewportStore } = useReactFlowStoreApi();
  const frame = useRef<HTMLDivElement>(null);
  const [viewport, setViewport] = useState<Viewport>();
  const shown = useEffectEvent(boxes);
  useLayoutEffect(() => {
    // Nodes declare their sizes and handles. React Flow would measure them all the same, and find no handles in a
    // node that is zoomed far out, which would hide its edges.
    optionsStore.setState({ updateNodeInternals: () => undefined });
    const all = shown();
    const { clientWidth, clientHeight } = frame.current as HTMLDivElement;
    const first = all.length
      ? getViewportForBounds(boundsOf(all), clientWidth, clientHeight, MIN_ZOOM, FIT.maxZoom, FIT.padding)
      : { x: 0, y: 0, zoom: 1 };
    viewportStore.setState({ transform: [first.x, first.y, first.zoom] });
    setViewport(first);
  }, [optionsStore, viewportStore]);
  return { frame, viewport };
}
