import { useEffect, useEffectEvent } from "react";
import { inOverlay, typing, within } from "@/ui/keyboard";
import type { Point } from "./geometry";

/** By the key's name in small letters, after `mod+` if Ctrl or ⌘ is held. Letters and digits belong to the labels. */
export type Keys = Record<string, ((event: KeyboardEvent) => void) | false | undefined>;

const ARROWS: Record<string, Point> = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
/** Any other acts once, so that a held Enter cannot submit items that nobody saw. */
const REPEATING = /^(arrow|mod\+|[-+=[\]]$)/;

export function arrows(act: (direction: Point, event: KeyboardEvent) => void): Keys {
  return Object.fromEntries(Object.entries(ARROWS).map(([key, to]) => [key, (event: KeyboardEvent) => act(to, event)]));
}

export function useKeys(keys: Keys): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.isComposing || event.defaultPrevented || inOverlay() || typing()) return;
    // Windows reports AltGr, which types [ and ] on many keyboards, as Ctrl with Alt.
    const chord = `${(event.ctrlKey && !event.altKey) || event.metaKey ? "mod+" : ""}${event.key.toLowerCase()}`;
    if ((chord === "enter" || chord === " ") && within("button, a, summary")) return;
    const action = keys[chord];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.test(chord)) action(event);
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}

/** The item itself, where every key reaches the workbench. */
export function focusStage(): void {
  document.querySelector<HTMLElement>("[data-stage]")?.focus({ preventScroll: true });
}

/** A button that the pointer pressed must not keep the focus, or Enter would press it again. */
export function passFocusOn({ target, detail }: MouseEvent): void {
  if (detail > 0 && target instanceof Element && target.closest("main :is(button, summary)")) focusStage();
}
