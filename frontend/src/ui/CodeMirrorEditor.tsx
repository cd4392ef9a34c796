import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef } from "react";
import type { CodeEditorProps } from "./CodeEditor";
import { codeLook } from "./codeLook";

const fromOutside = Annotation.define<true>();

export default function CodeMirrorEditor(props: CodeEditorProps) {
  const { value, onChange, language, label, id, placeholder, minLines = 3, maxHeight = 360, fill } = props;
  const readOnly = props.readOnly || !onChange;
  const place = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const report = useEffectEvent((text: string) => onChange?.(text));
  const initial = useEffectEvent(() => value);

  useEffect(() => {
    const made = new EditorView({
      parent: place.current as HTMLDivElement,
      doc: initial(),
      extensions: [
        codeLook(language),
        history(),
        bracketMatching(),
        indentUnit.of("    "),
        showPlaceholder(placeholder ?? ""),
        // Tab indents. After Escape it moves the focus, as CodeMirror has it.
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...(readOnly ? [] : [indentWithTab])]),
        EditorState.readOnly.of(readOnly),
        EditorState.lineSeparator.of("\n"), // or a carriage return in the value would be lost
        EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
        EditorView.contentAttributes.of({ "aria-label": label, ...(id && { id }) }),
        EditorView.theme({
          "&": fill ? { height: "100%" } : { maxHeight: `${maxHeight}px` },
          ".cm-content, .cm-gutter": { minHeight: `${minLines * 20 + 8}px` },
        }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((each) => each.annotation(fromOutside))) report(state.doc.toString());
        }),
      ],
    });
    view.current = made;
    return () => made.destroy();
  }, [language, label, id, placeholder, minLines, maxHeight, fill, readOnly]);

  useEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === value) return;
    view.current?.dispatch({
      changes: { from: 0, to: doc.length, insert: value },
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    });
  }, [value]);

  return <div ref={place} style={fill ? { height: "100%" } : undefined} />;
}
