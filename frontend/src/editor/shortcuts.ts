import { useEffect, useEffectEvent } from "react";
import { inOverlay, MODIFIER, typing, within } from "@/ui/keyboard";
import { canvasElement, useCommands } from "./commands";
import { readEnvelope } from "./model/reading";

/** As the help shows them. */
export const KEYS = {
  save: [MODIFIER, "S"],
  undo: [MODIFIER, "Z"],
  redo: [MODIFIER, "Shift", "Z"],
  copy: [MODIFIER, "C"],
  cut: [MODIFIER, "X"],
  paste: [MODIFIER, "V"],
  duplicate: [MODIFIER, "D"],
  remove: ["Delete"],
  selectAll: [MODIFIER, "A"],
  deselect: ["Esc"],
  search: ["/"],
  arrange: ["L"],
  fit: ["F"],
  move: ["←", "↑", "↓", "→"],
  help: ["?"],
} as const;

export function useShortcuts(save: () => void): void {
  const commands = useCommands();

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.isComposing || event.altKey || inOverlay()) return;
    const chord = `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.key.toLowerCase()}`;
    // A stray key on one of the side panel's switches must not delete the task that it belongs to.
    const onCanvas: Record<string, () => void> = within("[data-side-panel]")
      ? {}
      : { delete: commands.remove, backspace: commands.remove, l: commands.arrange, escape: commands.deselect };
    const outsideFields: Record<string, () => void> = {
      ...onCanvas,
      "mod+z": event.shiftKey ? commands.redo : commands.undo,
      "mod+y": commands.redo,
      "mod+d": commands.duplicate,
      "mod+a": commands.selectAll,
      f: commands.fit,
      "/": () => document.querySelector<HTMLElement>("[data-palette] input")?.focus(),
      "?": () => document.querySelector<HTMLElement>("[data-help]")?.click(),
    };
    const action = chord === "mod+s" ? save : typing() ? undefined : outsideFields[chord];
    if (!action) return;
    event.preventDefault();
    action();
  });

  // The clipboard's own events need no permission, and work on a plain-HTTP server.
  const onClipboard = useEffectEvent((event: ClipboardEvent) => {
    if (typing() || inOverlay() || !event.clipboardData) return;
    if (event.type === "paste") {
      const pasted = readEnvelope(event.clipboardData.getData("text/plain"));
      if (pasted) commands.insert(pasted.graph);
      return;
    }
    const copyingWords = getSelection()?.toString() && !canvasElement()?.contains(document.activeElement);
    const text = copyingWords ? undefined : commands.selectionAsText();
    if (text === undefined) return;
    event.preventDefault();
    event.clipboardData.setData("text/plain", text);
    if (event.type === "cut") commands.remove();
  });

  useEffect(() => {
    const listening = new AbortController();
    document.addEventListener("keydown", (event) => onKey(event), listening);
    for (const type of ["copy", "cut", "paste"] as const) {
      document.addEventListener(type, (event) => onClipboard(event), listening);
    }
    return () => listening.abort();
  }, []);
}
