import { useReactFlow, useViewportStore } from "@xyflow/react";
import { type RefObject, useEffect, useEffectEvent, useRef } from "react";
import { useRunPage } from "../context";
import { shownAs } from "../model/folding";
import { findStep } from "../model/tree";
import type { Arrangement } from "./arrangement";
import { bringIntoView, frame } from "./framing";

/** Frames the graph until the user moves it. From then on it only keeps the step in hand on the screen. */
export function Camera({ arrangement, moved }: { arrangement: Arrangement; moved: RefObject<boolean> }) {
  const { tree, folds, focus, run } = useRunPage();
  const flow = useReactFlow();
  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);
  const ready = flow.viewportInitialized;
  const placed = useRef(false);

  const aim = useEffectEvent((insist: boolean) => {
    const step = findStep(tree, focus) ?? findStep(tree, run.cause_node_id);
    const key = step && shownAs(step, folds).key;
    const box = arrangement.boxes.find((each) => each.id === key) ?? arrangement.boxes[0];
    if (!box || !ready || !width || !height || (moved.current && !(insist && focus))) return;
    const screen = { width, height };
    const view = moved.current ? bringIntoView(flow.getViewport(), screen, box) : frame(arrangement, screen, box);
    void flow.setViewport(view, { duration: placed.current ? 160 : 0, interpolate: "linear" });
    placed.current = true;
  });
  useEffect(() => aim(false), [arrangement, ready, height]);
  useEffect(() => aim(true), [focus, folds, width]);

  const followKeyboard = useEffectEvent(({ target }: FocusEvent) => {
    if (!(target instanceof Element) || !target.matches(":focus-visible")) return;
    const key = target.closest(".react-flow__node")?.getAttribute("data-id");
    const box = arrangement.boxes.find((each) => each.id === key);
    if (box) void flow.setViewport(bringIntoView(flow.getViewport(), { width, height }, box));
  });
  useEffect(() => {
    const listener = (event: FocusEvent) => followKeyboard(event);
    document.addEventListener("focusin", listener);
    return () => document.removeEventListener("focusin", listener);
  }, []);
  return null;
}
