import { type PointerEvent, useEffect, useRef, useState } from "react";
import { ModelMark, tint } from "../marks";
import { byPerson, changed, type EditorProps } from "./editing";
import styles from "./editors.module.css";
import {
  between,
  type Box,
  grown,
  type Handle,
  HANDLES,
  middleOf,
  moved,
  type Point,
  resized,
  smallestAt,
  toImage,
} from "./geometry";
import { arrows, useKeys } from "./keys";
import { Picture, sizeOf } from "./Picture";

/** On the screen, in its pixels. A pointer that moves less has clicked. */
const LEAST_DRAG = 4;
const KEY_STEP = 10;

function cursorOf([across, down]: Handle): string {
  if (!across || !down) return across ? "ew-resize" : "ns-resize";
  return across === down ? "nwse-resize" : "nesw-resize";
}

interface Drag {
  from: Point;
  /** The box that is moved, or with a handle resized. Without one, a new box is drawn. */
  index?: number;
  handle?: Handle;
  /** Set once the pointer has really moved. */
  box?: Box;
}

export function BoxEditor({ item, annotations, labelOf, active, readOnly, selected, onSelect, onChange }: EditorProps) {
  const [frame, chosen] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const [drag, setDrag] = useState<Drag>();
  const [image, boxes] = [sizeOf(item), annotations.map(({ box }) => box as Box)];
  const chosenBox = selected === undefined ? undefined : boxes[selected];
  const shown = () => frame.current?.getBoundingClientRect() ?? new DOMRect(0, 0, image.width, image.height);
  const pixelsOf = (onScreen: number) => (onScreen * image.width) / shown().width;
  const pointOf = (event: PointerEvent) => toImage([event.clientX, event.clientY], shown(), image);

  function grab(event: PointerEvent, index?: number, handle?: Handle) {
    if (event.button !== 0) return;
    event.stopPropagation();
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag({ from: pointOf(event), index, handle });
  }

  function outcome({ from, index, handle, box: begun }: Drag, to: Point): Box | undefined {
    const by: Point = [to[0] - from[0], to[1] - from[1]];
    if (readOnly || (!begun && Math.hypot(...by) < pixelsOf(LEAST_DRAG))) return undefined;
    const box = index === undefined ? undefined : boxes[index];
    if (box) return handle ? resized(box, handle, by, image) : moved(box, by, image);
    const missed = (axis: 0 | 1, limit: number) =>
      Math.max(from[axis], to[axis]) <= 0 || Math.min(from[axis], to[axis]) >= limit;
    return missed(0, image.width) || missed(1, image.height) ? undefined : between(from, to, image);
  }

  function drop(event: PointerEvent) {
    if (!drag) return;
    const box = outcome(drag, pointOf(event));
    setDrag(undefined);
    if (!box) return onSelect(drag.handle ? drag.index : (smallestAt(boxes, drag.from) ?? drag.index));
    if (drag.index !== undefined) onChange(changed(annotations, drag.index, { box }));
    else if (active) onChange([...annotations, byPerson({ label: active.id, box })]);
    // A new box is not selected, so that a label's key is for the next one.
    onSelect(drag.index);
  }

  function add() {
    const sight = frame.current?.closest("[data-stage]")?.getBoundingClientRect();
    if (!sight || !active) return;
    const corner = (x: number, y: number) => toImage([x, y], shown(), image);
    const box = middleOf(corner(sight.left, sight.top), corner(sight.right, sight.bottom), image);
    onChange([...annotations, byPerson({ label: active.id, box })]);
    onSelect(annotations.length);
  }

  function nudge([x, y]: Point, { shiftKey, altKey }: KeyboardEvent) {
    if (selected === undefined || !chosenBox) return;
    const step = altKey ? 1 : Math.max(Math.round(pixelsOf(KEY_STEP)), 1);
    const box = (shiftKey ? grown : moved)(chosenBox, [x * step, y * step], image);
    onChange(changed(annotations, selected, { box }), `nudge ${selected}`);
  }

  function middleOfChosen(): Point | undefined {
    const place = chosen.current?.getBoundingClientRect();
    return place && [place.left + place.width / 2, place.top + place.height / 2];
  }

  useKeys({ " ": add, escape: drag && (() => setDrag(undefined)), ...(chosenBox && !readOnly && arrows(nudge)) });
  useEffect(() => {
    chosen.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [chosen, chosenBox]);

  const placed = ([left, top, width, height]: Box) => ({
    left: `${(100 * left) / image.width}%`,
    top: `${(100 * top) / image.height}%`,
    width: `${(100 * width) / image.width}%`,
    height: `${(100 * height) / image.height}%`,
  });

  return (
    <Picture
      item={item}
      frame={frame}
      focus={middleOfChosen}
      data-drawing={Boolean(active)}
      onPointerDown={(event) => grab(event)}
      onPointerMove={(event) => drag && setDrag({ ...drag, box: outcome(drag, pointOf(event)) })}
      onPointerUp={drop}
      onPointerCancel={() => setDrag(undefined)}
    >
      {annotations.map((annotation, index) => {
        const [label, isChosen] = [labelOf(annotation), index === selected];
        return (
          <div
            key={index}
            ref={isChosen ? chosen : undefined}
            className={styles.box}
            style={{ ...placed((drag?.index === index && drag.box) || (annotation.box as Box)), ...tint(label) }}
            data-source={annotation.source}
            data-selected={isChosen}
            onPointerDown={(event) => grab(event, index)}
          >
            <span className={styles.tag}>
              <span className="truncate">{label?.name}</span>
              <ModelMark annotation={annotation} />
            </span>
            {isChosen &&
              !readOnly &&
              HANDLES.map((handle) => (
                <i
                  key={handle.join()}
                  data-handle={handle.join()}
                  style={{
                    left: `${50 + 50 * handle[0]}%`,
                    top: `${50 + 50 * handle[1]}%`,
                    cursor: cursorOf(handle),
                  }}
                  onPointerDown={(event) => grab(event, index, handle)}
                />
              ))}
          </div>
        );
      })}
      {active && drag?.box && drag.index === undefined && (
        <div className={styles.box} style={{ ...placed(drag.box), ...tint(active) }} />
      )}
    </Picture>
  );
}
