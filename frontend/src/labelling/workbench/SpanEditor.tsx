import { type CSSProperties, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { ModelMark, percent, tint } from "../marks";
import { changed, type EditorProps } from "./editing";
import styles from "./editors.module.css";
import type { Point } from "./geometry";
import { arrows, useKeys } from "./keys";
import { lanes, type Passage, pieces, type Span } from "./offsets";

const LINE = 4;

interface SpanEditorProps extends EditorProps {
  passage: Passage;
  /** The words that the arrow keys have chosen, and a label's key will mark. */
  cursor: Span | undefined;
  onCursor: (cursor: Span | undefined) => void;
  onMark: (span: Span) => void;
}

/** In UTF-16 units from the start of `text`. A place outside it counts as its nearer end. */
function offsetOf(text: HTMLElement, node: Node, offset: number): number {
  const before = document.createRange();
  before.selectNodeContents(text);
  const side = before.comparePoint(node, offset);
  if (side === 0) before.setEnd(node, offset);
  return side < 0 ? 0 : before.toString().length;
}

export function SpanEditor(props: SpanEditorProps) {
  const { passage, annotations, labelOf, readOnly, selected, cursor, onSelect, onChange, onCursor, onMark } = props;
  const text = useRef<HTMLDivElement>(null);
  const spans = useMemo(() => annotations.map(({ span }) => span as Span), [annotations]);
  const laneOf = useMemo(() => lanes(spans), [spans]);
  const chosen = selected === undefined ? undefined : spans[selected];

  const markSelection = useEffectEvent(() => {
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    if (readOnly || !text.current || !range) return;
    const span = passage.selected(
      offsetOf(text.current, range.startContainer, range.startOffset),
      offsetOf(text.current, range.endContainer, range.endOffset),
    );
    if (!span) return;
    selection?.removeAllRanges();
    onMark(span);
  });

  useEffect(() => {
    const listening = new AbortController();
    // On the document, since a drag that begins in the text may end anywhere.
    const begin = () =>
      document.addEventListener("mouseup", () => markSelection(), { once: true, signal: listening.signal });
    text.current?.addEventListener("mousedown", (event) => event.button === 0 && begin(), listening);
    return () => listening.abort();
  }, []);

  function step([direction]: Point, { shiftKey, altKey }: KeyboardEvent) {
    const [way, unit] = [direction > 0 ? 1 : -1, altKey ? "grapheme" : "word"] as const;
    if (shiftKey && chosen && selected !== undefined) {
      const span = passage.stretched(chosen, way, unit);
      return onChange(changed(annotations, selected, { span }), `stretch ${selected}`);
    }
    const from = cursor ?? chosen;
    const place = from ? from[way > 0 ? 1 : 0] : way > 0 ? 0 : passage.length;
    onSelect(undefined);
    onCursor(shiftKey && cursor ? passage.stretched(cursor, way, unit) : (passage.beside(place, way, unit) ?? from));
  }

  const { arrowleft, arrowright } = arrows(step);
  useKeys(readOnly ? {} : { arrowleft, arrowright, " ": cursor && (() => onMark(cursor)) });
  useEffect(() => {
    text.current?.querySelector("[data-cursor=true], [data-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [cursor, chosen]);

  function underlines(covers: number[]): CSSProperties {
    const layers = annotations.flatMap((annotation, index) => {
      if (!covers.includes(index)) return [];
      const colour = labelOf(annotation)?.colour;
      const line = `${colour} 0 4px, ${annotation.source === "model" ? "transparent" : colour} 4px 7px`;
      return `repeating-linear-gradient(90deg, ${line}) 0 calc(1.3em + ${(laneOf[index] ?? 0) * LINE}px) / 100% 2.5px no-repeat`;
    });
    return {
      background: layers.join(),
      paddingBottom: (Math.max(...covers.map((index) => laneOf[index] ?? 0)) + 1) * LINE + 2,
    };
  }

  return (
    <div className={styles.reading} data-stage tabIndex={-1}>
      <div ref={text} className={`${styles.text} ${styles.spans}`} dir="auto" data-passage>
        {pieces(passage.length, cursor ? [...spans, cursor] : spans).map(({ span, covers: all }) => {
          const covers = all.filter((index) => index < spans.length);
          const innermost = annotations[covers[0] ?? -1];
          const words = (
            <span
              data-cursor={all.length > covers.length}
              data-selected={selected !== undefined && covers.includes(selected)}
              // Again and again, a click goes through the spans that overlap here.
              onClick={({ detail }) => detail === 1 && onSelect(covers[covers.indexOf(selected ?? -1) + 1])}
            >
              {passage.slice(span)}
            </span>
          );
          if (!innermost) return <span key={span[0]}>{words}</span>;
          return (
            <mark key={span[0]} style={tint(labelOf(innermost))}>
              <span style={underlines(covers)}>{words}</span>
              {covers.map((index) => {
                const annotation = annotations[index];
                if (!annotation || spans[index]?.[1] !== span[1]) return null;
                const [label, byModel] = [labelOf(annotation), annotation.source === "model"];
                // Its words come from the style sheet, so that they are no part of the text or of a selection.
                return (
                  <span
                    key={index}
                    className={styles.spanTag}
                    style={tint(label)}
                    data-name={label?.name}
                    data-score={byModel ? percent(annotation.score) : undefined}
                    onClick={() => onSelect(index)}
                  >
                    <ModelMark annotation={annotation} iconOnly />
                  </span>
                );
              })}
            </mark>
          );
        })}
      </div>
    </div>
  );
}
