import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { flushSync } from "react-dom";
import { clamp, type Point, type Size, toImage } from "./geometry";

const MARGIN = 24;
/** A tiny image is enlarged to fit, but only so far. */
const LARGEST_FIT = 8;
const LARGEST_SCALE = 32;

type Element = RefObject<HTMLElement | null>;

/** The scale of an image in a scrolling `view`. It starts by fitting, and zooms around a point that stays in place. */
export function useZoom(view: Element, frame: Element, image: Size) {
  const [room, setRoom] = useState<Size>();
  const [zoom, setZoom] = useState(1);
  const fits = (side: keyof Size) => Math.max((room?.[side] ?? 0) - 2 * MARGIN, 1) / image[side];
  const fit = Math.min(fits("width"), fits("height"), LARGEST_FIT);

  function zoomBy(factor: number, around?: Point) {
    if (!view.current || !frame.current) return;
    const { left, top, width, height } = view.current.getBoundingClientRect();
    const [x, y] = around ?? [left + width / 2, top + height / 2];
    const share = toImage([x, y], frame.current.getBoundingClientRect(), { width: 1, height: 1 });
    flushSync(() => setZoom((before) => clamp(before * factor, 1, LARGEST_SCALE / fit)));
    const after = frame.current.getBoundingClientRect();
    view.current.scrollBy(after.left + share[0] * after.width - x, after.top + share[1] * after.height - y);
  }

  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return; // a pinch on a touchpad comes with Ctrl
    event.preventDefault();
    zoomBy(Math.exp(-clamp(event.deltaY, -30, 30) / 100), [event.clientX, event.clientY]);
  });

  useLayoutEffect(() => {
    const element = view.current;
    if (!element) return;
    const measure = () => setRoom({ width: element.offsetWidth, height: element.offsetHeight });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, [view]);

  useEffect(() => {
    const listening = new AbortController();
    // React's own listener is passive, and could not keep the browser from zooming the page.
    view.current?.addEventListener("wheel", (event) => onWheel(event), { passive: false, signal: listening.signal });
    return () => listening.abort();
  }, [view]);

  return { scale: fit * zoom, fitted: zoom === 1, zoomBy, reset: () => setZoom(1) };
}
