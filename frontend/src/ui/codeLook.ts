import { json } from "@codemirror/lang-json";
import { python } from "@codemirror/lang-python";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { dockerFile } from "@codemirror/legacy-modes/mode/dockerfile";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { standardSQL } from "@codemirror/legacy-modes/mode/sql";
import type { Extension } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const shellLanguage = () => StreamLanguage.define(shell);
const LANGUAGES = new Map<string, () => Extension>([
  ["python", python],
  ["json", json],
  ["yaml", yaml],
  ["dockerfile", () => StreamLanguage.define(dockerFile)],
  ["sql", () => StreamLanguage.define(standardSQL)],
  ["shell", shellLanguage],
  ["bash", shellLanguage],
  ["sh", shellLanguage],
]);

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.propertyName, tags.standard(tags.variableName)], color: "var(--accent)" },
  { tag: tags.string, color: "var(--success)" },
  { tag: [tags.number, tags.bool, tags.null, tags.definition(tags.variableName)], color: "var(--warning)" },
  { tag: [tags.comment, tags.meta], color: "var(--faint)" },
]);

const frame = EditorView.theme({
  "&": { background: "var(--surface)", color: "var(--text)", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6", overflow: "auto" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--faint)", border: "none" },
  ".cm-panels": { background: "var(--sunken)", color: "var(--text)" },
  ".cm-textfield, .cm-button": { background: "var(--surface)", border: "1px solid var(--line-strong)" },
  ".cm-placeholder": { color: "var(--faint)" },
});

/** Line numbers and colours, for editors and diffs alike. An unknown language is plain text. */
export function codeLook(language: string | null | undefined): Extension {
  return [lineNumbers(), syntaxHighlighting(colours), frame, LANGUAGES.get(language ?? "")?.() ?? []];
}
