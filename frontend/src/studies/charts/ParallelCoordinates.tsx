import { memo, useEffect, useMemo, useRef, useState, type PointerEvent } from "react";
import { formatScore, type Objective } from "../model";
import { useText } from "../text";
import { scaleOf, useRanges, type Coordinates } from "./axes";
import styles from "./charts.module.css";
import { AXES_HEIGHT, heightOf, lineAt, paint, pathOf, placeLines, SIDE } from "./lines";
import { COLOURS } from "./look";
import { ParallelAxis } from "./ParallelAxis";

const LEAST_GAP = 96;
const RAMP = `linear-gradient(to right, ${COLOURS.other}55, ${COLOURS.succeeded} 85%, ${COLOURS.best} 85%)`;

interface ParallelCoordinatesProps {
  data: Coordinates;
  objectives: Objective[];
  best: number[];
  brushed: ReadonlySet<number> | undefined;
  onOpen: (trial: number) => void;
}

/** The lines are on a canvas, which takes ten thousand of them. The axes are above it, where they can be dragged. */
export const ParallelCoordinates = memo(function ParallelCoordinates(props: ParallelCoordinatesProps) {
  const { data, objectives, best, brushed, onOpen } = props;
  const t = useText();
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [room, setRoom] = useState(0);
  const [hovered, setHovered] = useState<number>();
  const [ranges, setRange] = useRanges();
  useEffect(() => {
    const element = frame.current as HTMLDivElement;
    const observer = new ResizeObserver(() => setRoom(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const { axes } = data;
  const gaps = Math.max(1, axes.length - 1);
  const gap = Math.max(LEAST_GAP, Math.floor((room - 2 * SIDE) / gaps));
  const width = 2 * SIDE + gaps * gap;
  const scored = axes.findIndex(({ role }) => role === "objective");
  const lowFirst = objectives[0]?.direction !== "maximize";
  const scales = useMemo(
    () =>
      data.axes.map((axis, index) =>
        scaleOf(
          axis,
          data.lines.flatMap(({ values }) => values[index] ?? []),
        ),
      ),
    [data],
  );
  const lines = useMemo(
    () => placeLines(data, (value, axis) => heightOf(scales[axis]?.share(value) ?? 0), scored, lowFirst),
    [data, scales, scored, lowFirst],
  );
  const kept = useMemo(() => lines.filter(({ number }) => !brushed || brushed.has(number)), [lines, brushed]);
  useEffect(() => {
    if (room) paint(canvas.current as HTMLCanvasElement, { lines, brushed, best, gap, width });
  }, [lines, brushed, best, gap, width, room]);

  function pointAt({ currentTarget, clientX, clientY }: Pick<PointerEvent, "currentTarget" | "clientX" | "clientY">) {
    const { left, top } = currentTarget.getBoundingClientRect();
    return lineAt(kept, gap, clientX - left, clientY - top)?.number;
  }

  const shown = kept.find(({ number }) => number === hovered);
  return (
    <>
      <div ref={frame} className={styles.parallel}>
        <canvas ref={canvas} aria-hidden style={{ width, height: AXES_HEIGHT }} />
        <svg
          role="group"
          aria-label={t("coordinates.label", { count: lines.length })}
          width={width}
          height={AXES_HEIGHT}
          style={{ cursor: shown && "pointer" }}
          onPointerMove={(event) => setHovered(event.buttons ? undefined : pointAt(event))}
          onPointerLeave={() => setHovered(undefined)}
          onClick={() => shown && onOpen(shown.number)}
        >
          {shown && <path className={styles.hovered} d={pathOf(shown, gap)} />}
          {scales.map((scale, index) => (
            <ParallelAxis
              key={index}
              axis={axes[index] as (typeof axes)[number]}
              scale={scale}
              x={SIDE + index * gap}
              room={Math.min(gap, 2 * SIDE + 8)}
              range={ranges.get(index)}
              onRange={(range) => setRange(index, range)}
            />
          ))}
        </svg>
      </div>
      <div className={styles.legend}>
        {shown ? (
          <b className="numeric">
            {t("trial", { number: shown.number })} · {axes[scored]?.name} {formatScore(shown.score)}
          </b>
        ) : (
          <span>
            {t("coordinates.worse")} <i data-shape="ramp" style={{ background: RAMP }} />{" "}
            {t("coordinates.better", { metric: axes[scored]?.name })}
          </span>
        )}
      </div>
    </>
  );
});
