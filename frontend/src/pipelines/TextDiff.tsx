import { unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useEffect, useRef } from "react";
import { codeLook } from "@/ui/codeLook";
import { useText } from "./text";

const tint = (colour: string) => `color-mix(in srgb, var(--${colour}) 24%, transparent)`;
const colours = EditorView.theme({
  "&.cm-merge-b .cm-changedLine": { background: "var(--success-soft)" },
  "&.cm-merge-b .cm-changedText": { background: tint("success") },
  "&.cm-merge-b .cm-changedLineGutter": { background: "var(--success)" },
  "&.cm-merge-b .cm-deletedChunk": { background: "var(--danger-soft)" },
  "&.cm-merge-b .cm-deletedChunk .cm-deletedText": { background: tint("danger") },
  "&.cm-merge-b .cm-deletedLineGutter": { background: "var(--danger)" },
  "&.cm-merge-b .cm-collapsedLines": { background: "var(--sunken)", color: "var(--quiet)", fontFamily: "var(--sans)" },
  // The library's ornament is a character that few fonts have.
  "&.cm-merge-b .cm-collapsedLines::before, &.cm-merge-b .cm-collapsedLines::after": { content: "none" },
});

interface TextDiffProps {
  before: string;
  after: string;
  label: string;
  language?: string;
}

export default function TextDiff({ before, after, label, language }: TextDiffProps) {
  const place = useRef<HTMLDivElement>(null);
  const folded = useText()("changes.folded");
  useEffect(() => {
    const view = new EditorView({
      parent: place.current as HTMLDivElement,
      doc: after,
      extensions: [
        codeLook(language),
        colours,
        EditorView.lineWrapping,
        EditorState.readOnly.of(true),
        EditorState.phrases.of({ "$ unchanged lines": folded }),
        EditorView.contentAttributes.of({ "aria-label": label }),
        unifiedMergeView({
          original: before,
          mergeControls: false,
          collapseUnchanged: { margin: 3, minSize: 4 },
          // The default limit gives up on a long file with changes far apart, and marks all between them.
          diffConfig: { scanLimit: 20_000, timeout: 500 },
        }),
      ],
    });
    return () => view.destroy();
  }, [before, after, label, language, folded]);
  return <div ref={place} />;
}
