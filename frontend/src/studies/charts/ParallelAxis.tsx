import { useState, type KeyboardEvent, type PointerEvent } from "react";
import { useText } from "../text";
import type { Axis, Scale } from "./axes";
import styles from "./charts.module.css";
import { BOTTOM, heightOf, shareAt, TOP } from "./lines";

const LEAST_DRAG = 4;
const LETTER_WIDTH = 6.6;
/** A range may reach a little beyond the axis, so that the lines at its ends lie within. */
const BEYOND = 0.02;
const KEY_STEPS: Record<string, number> = { ArrowUp: 0.1, ArrowDown: -0.1 };

interface ParallelAxisProps {
  axis: Axis;
  scale: Scale;
  x: number;
  /** The width that its name may take. */
  room: number;
  range: readonly [number, number] | undefined;
  onRange: (range: [number, number] | null) => void;
}

const clamped = (share: number) => Math.max(-BEYOND, Math.min(1 + BEYOND, share));
const shortened = (text: string, width: number) => {
  const [letters, most] = [[...text], Math.floor(width / LETTER_WIDTH)];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
};

export function ParallelAxis({ axis, scale, x, room, range, onRange }: ParallelAxisProps) {
  const t = useText();
  const [drag, setDrag] = useState<[from: number, to: number]>();
  const shares = drag?.map(shareAt) ?? range?.map(scale.share);
  const [low = 0, high = 0] = shares?.map((share) => clamped(share || 0)).sort((a, b) => a - b) ?? [];
  const choose = (from: number, to: number) => onRange([scale.value(from), scale.value(to)]);
  const yOf = ({ currentTarget, clientY }: PointerEvent<SVGElement>) =>
    clientY - (currentTarget.ownerSVGElement?.getBoundingClientRect().top ?? 0);

  function begin(event: PointerEvent<SVGElement>) {
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag([yOf(event), yOf(event)]);
  }

  function end() {
    if (!drag) return;
    if (Math.abs(drag[1] - drag[0]) < LEAST_DRAG) onRange(null);
    else choose(low, high);
    setDrag(undefined);
  }

  /** The arrows take the top or bottom fifth and then move it. With Shift they resize it. */
  function press(event: KeyboardEvent) {
    const step = KEY_STEPS[event.key];
    if (event.key === "Escape" || event.key === "Backspace" || event.key === "Delete") onRange(null);
    if (!step) return;
    event.preventDefault();
    if (!range) return step > 0 ? choose(0.8, 1 + BEYOND) : choose(-BEYOND, 0.2);
    if (event.shiftKey) return choose(low, clamped(Math.max(low + 0.05, high + step)));
    const by = step > 0 ? clamped(high + step) - high : clamped(low + step) - low;
    choose(low + by, high + by);
  }

  return (
    <g transform={`translate(${x})`} className={styles.axis} data-role={axis.role}>
      <text y={14} textAnchor="middle" className={styles.axisName}>
        <title>{axis.name}</title>
        {shortened(axis.name, room - (axis.scale === "log" ? 32 : 8))}
        {axis.scale === "log" && <tspan> log</tspan>}
      </text>
      <line y1={TOP} y2={BOTTOM} />
      {scale.ticks.map(({ value, label }) => (
        <g key={value} transform={`translate(0 ${heightOf(scale.share(value))})`}>
          <line x1={-3} x2={3} />
          <text x={-7} dy="0.35em" textAnchor="end">
            <title>{label}</title>
            {shortened(label, x < room ? x - 4 : room - 16)}
          </text>
        </g>
      ))}
      {shares && (
        <rect
          className={styles.range}
          x={-7}
          width={14}
          rx={3}
          y={heightOf(high)}
          height={heightOf(low) - heightOf(high)}
        />
      )}
      <rect
        role="application"
        tabIndex={0}
        aria-label={t("coordinates.axis", { name: axis.name })}
        className={styles.handle}
        x={-12}
        width={24}
        y={TOP - 8}
        height={BOTTOM - TOP + 16}
        onPointerDown={begin}
        onPointerMove={(event) => drag && setDrag([drag[0], yOf(event)])}
        onPointerUp={end}
        onPointerCancel={() => setDrag(undefined)}
        onClick={(event) => event.stopPropagation()}
        onKeyDown={press}
      />
    </g>
  );
}
