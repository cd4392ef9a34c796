import { standardKeymap } from "@codemirror/commands";
import { Compartment, EditorState, type Range, type StateEffect, Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, ViewPlugin } from "@codemirror/view";
import { labelOf, rankColour } from "@/gangs/ranks";
import { codeLook } from "@/ui/codeLook";
import { type Chunk, LogBuffer, PORTION } from "./buffer";
import { stretchesOf } from "./colours";
import { findMatches, firstFrom } from "./search";

export interface LogStatus {
  loaded: boolean;
  /** The bytes before the loaded part. */
  skipped: number;
  size: number;
  lines: number;
  /** No more of the earlier text fits. */
  full: boolean;
  following: boolean;
  matches: number;
  /** The index of the match in hand. */
  match: number;
}

const NEAR_THE_END = 24;
const MATCH = Decoration.mark({ tagName: "mark" });
const MATCH_IN_HAND = Decoration.mark({ tagName: "mark", attributes: { "aria-current": "true" } });

/** A log in CodeMirror, which draws only what is on the screen, and lets all be selected. */
export class LogScreen {
  readonly buffer = new LogBuffer();
  private readonly view: EditorView;
  private readonly wrapping = new Compartment();
  /** CodeMirror's own overlooks a resize just after new text, such as by the banner of the failure that it tells of. */
  private readonly resizes = new ResizeObserver(() => this.holdTheEnd());
  private loaded = false;
  private following = true;
  private query = "";
  private matches: number[] = [];
  private match = 0;

  constructor(
    parent: HTMLElement,
    label: string,
    private readonly onStatus: (status: LogStatus) => void,
  ) {
    const painter = ViewPlugin.define(
      () => ({
        marks: Decoration.none,
        paint: (view: EditorView) => this.paint(view),
        update({ view }) {
          this.marks = this.paint(view);
        },
      }),
      { decorations: (plugin) => plugin.marks },
    );
    this.view = new EditorView({
      parent,
      extensions: [
        codeLook(null),
        painter,
        this.wrapping.of([]),
        keymap.of(standardKeymap),
        EditorState.readOnly.of(true),
        EditorView.updateListener.of(({ geometryChanged }) => geometryChanged && this.holdTheEnd()),
        EditorView.contentAttributes.of({ "aria-label": label, inputmode: "none" }),
      ],
    });
    this.watchScrolling(this.view.scrollDOM);
    this.resizes.observe(this.view.scrollDOM);
  }

  destroy(): void {
    this.resizes.disconnect();
    this.view.destroy();
  }

  append(chunk: Chunk): void {
    this.loaded = true;
    this.redrawFrom(this.buffer.append(chunk));
  }

  replace(text: string): void {
    this.loaded = true;
    this.redrawFrom(this.buffer.replace(text));
  }

  /** The line that was first stays on the screen. */
  prepend(chunk: Chunk): void {
    const before = this.buffer.plain.length;
    this.buffer.prepend(chunk);
    this.following = false;
    this.redrawFrom(0);
    const { from } = this.view.state.doc.line(this.buffer.plain.length - before + 1);
    this.show(EditorView.scrollIntoView(from, { y: "center" }));
  }

  follow(following: boolean): void {
    this.following = following;
    this.show();
  }

  wrap(wrapped: boolean): void {
    this.show(this.wrapping.reconfigure(wrapped ? EditorView.lineWrapping : []));
  }

  /** Goes to the first match from the top of the screen on, or else to the last before it. */
  search(query: string): void {
    this.query = query;
    this.matches = findMatches(this.buffer.plain, query);
    const top = this.view.lineBlockAtHeight(this.view.scrollDOM.scrollTop).from;
    this.match = Math.max(0, Math.min(firstFrom(this.matches, top), this.matches.length - 1));
    this.stepMatch(0);
  }

  stepMatch(by: number): void {
    if (!this.matches.length) return this.show();
    this.match = (this.match + by + this.matches.length) % this.matches.length;
    this.following = false;
    this.show(EditorView.scrollIntoView(this.matches[this.match] ?? 0, { y: "center", xMargin: 160 }));
  }

  private redrawFrom(index: number): void {
    const { doc } = this.view.state;
    const { from } = doc.line(index + 1);
    this.matches.length = firstFrom(this.matches, from);
    findMatches(this.buffer.plain, this.query, index, from, this.matches);
    this.match = Math.max(0, Math.min(this.match, this.matches.length - 1));
    this.view.dispatch({ changes: { from, to: doc.length, insert: Text.of(this.buffer.plain.slice(index)) } });
    this.show();
  }

  private show(...effects: StateEffect<unknown>[]): void {
    const { doc } = this.view.state;
    if (this.following) effects.push(EditorView.scrollIntoView(doc.line(doc.lines).from));
    this.view.dispatch({ effects });
    this.report();
  }

  /** Heights are estimates until they are drawn. A frame later, it is also known whether the user scrolled away. */
  private holdTheEnd(): void {
    requestAnimationFrame(() => {
      const scroller = this.view.scrollDOM;
      if (this.following) scroller.scrollTop = scroller.scrollHeight;
    });
  }

  private report(): void {
    const { start, end, lineCount, room } = this.buffer;
    const { loaded, following, matches, match } = this;
    const full = room.bytes < PORTION.bytes / 2 || room.lines < PORTION.lines / 2;
    this.onStatus({
      loaded,
      skipped: start,
      size: end,
      lines: lineCount,
      full,
      following,
      matches: matches.length,
      match,
    });
  }

  /** Scrolling up lets go of the end, and scrolling back down to it takes hold again. */
  private watchScrolling(scroller: HTMLElement): void {
    let before = { top: 0, height: 0 };
    scroller.addEventListener("scroll", () => {
      const now = { top: scroller.scrollTop, height: scroller.scrollHeight };
      const atEnd = now.height - now.top - scroller.clientHeight < NEAR_THE_END;
      // When CodeMirror corrects its estimate of the height, the position moves by as much.
      const moved = now.top - before.top - Math.min(0, now.height - before.height);
      before = now;
      const following = this.following ? atEnd || moved >= 0 : atEnd && moved > 0 && !this.query;
      if (following === this.following) return;
      this.following = following;
      this.report();
    });
  }

  private paint({ state, visibleRanges }: EditorView): DecorationSet {
    const marks: Range<Decoration>[] = [];
    for (const { from, to } of visibleRanges) {
      for (let number = state.doc.lineAt(from).number; number <= state.doc.lineAt(to).number; number++) {
        const line = state.doc.line(number);
        const stretches = stretchesOf(this.buffer.styled[number - 1] ?? "");
        const label = labelOf(line.text);
        if (label) stretches.push({ from: 0, to: label.text.length - 1, style: `color:${rankColour(label.rank)}` });
        for (const stretch of stretches) {
          const [start, end] = [Math.max(from, line.from + stretch.from), Math.min(to, line.from + stretch.to)];
          if (start < end) marks.push(Decoration.mark({ attributes: { style: stretch.style } }).range(start, end));
        }
      }
      for (let index = firstFrom(this.matches, from); (this.matches[index] ?? to) < to; index++) {
        const start = this.matches[index] ?? 0;
        marks.push((index === this.match ? MATCH_IN_HAND : MATCH).range(start, start + this.query.length));
      }
    }
    return Decoration.set(marks, true);
  }
}
