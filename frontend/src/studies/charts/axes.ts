// The scales of parallel coordinates, and the ranges that are chosen on them.
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { formatTick } from "@/results/curves/lines";
import { useAddress } from "@/ui/address";

export type Coordinates = Schemas["Coordinates"];
export type Axis = Schemas["Axis"];
/** By the place of the axis, in its own values. */
export type Ranges = ReadonlyMap<number, readonly [low: number, high: number]>;

export interface Scale {
  /** From 0 at the bottom to 1 at the top. */
  share: (value: number) => number;
  value: (share: number) => number;
  ticks: { value: number; label: string }[];
}

const MOST_CATEGORIES_NAMED = 14;

export function scaleOf({ scale, categories }: Axis, values: readonly number[]): Scale {
  const logarithmic = scale === "log" && values.every((value) => value > 0);
  const [there, back] = logarithmic ? [Math.log10, (power: number) => 10 ** power] : [Number, Number];
  const known = scale === "category" ? [-0.5, categories.length - 0.5] : values.length ? values : [1];
  const [least, most] = [known.reduce((a, b) => Math.min(a, b)), known.reduce((a, b) => Math.max(a, b))];
  const margin = least === most ? Math.max(1, Math.abs(there(least))) : 0;
  const [low, high] = [there(least) - margin, there(most) + margin];
  const every = Math.ceil(categories.length / MOST_CATEGORIES_NAMED);
  const numbers = () => {
    if (least === most) return values.length ? [least] : [];
    return logarithmic ? logTicks(least, most) : linearTicks(least, most, values.every(Number.isInteger));
  };
  return {
    share: (value) => (there(value) - low) / (high - low),
    value: (share) => back(low + share * (high - low)),
    ticks:
      scale === "category"
        ? categories.map((label, value) => ({ value, label })).filter(({ value }) => value % every === 0)
        : numbers().map((value) => ({
            value,
            label: formatTick(least === most ? Number(value.toPrecision(4)) : value),
          })),
  };
}

function linearTicks(low: number, high: number, whole: boolean): number[] {
  const rough = Math.max((high - low) / 7, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((each) => each * power >= rough) ?? 10) * power;
  const first = Math.ceil(low / step);
  return Array.from({ length: 8 }, (_, index) => (first + index) * step).filter((tick) => tick <= high + step / 1e6);
}

function logTicks(low: number, high: number): number[] {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const every = Math.ceil((last - first) / 8);
  const powers = Array.from({ length: last - first + 1 }, (_, index) => first + index).filter(
    (power) => power % every === 0,
  );
  const ticks = powers
    .flatMap((power) => (last - first > 3 ? [1] : [1, 2, 5]).map((digit) => Number(`${digit}e${power}`)))
    .filter((tick) => tick >= low && tick <= high);
  return ticks.length > 1 ? ticks : linearTicks(low, high, false);
}

/** The numbers of the trials that lie within all ranges. Undefined while there is no range. */
export function withinRanges({ axes, lines }: Coordinates, ranges: Ranges): Set<number> | undefined {
  const set = [...ranges].filter(([axis]) => axis < axes.length);
  if (!set.length) return undefined;
  const isWithin = (value: number | null | undefined, [low, high]: readonly [number, number]) =>
    value != null && value >= low && value <= high;
  return new Set(
    lines
      .filter(({ values }) => set.every(([axis, range]) => isWithin(values[axis], range)))
      .map(({ number }) => number),
  );
}

/** They are in the address, each as `range=AXIS_LOW_HIGH`. */
export function useRanges(): [Ranges, (axis: number, range: readonly [number, number] | null) => void] {
  const [address, change] = useAddress();
  const written = address.getAll("range").join(" ");
  const ranges = useMemo(() => {
    const triples = written.split(" ").map((text) => text.split("_").map(Number));
    const sound = triples.filter(
      (each): each is [number, number, number] => each.length === 3 && each.every(Number.isFinite),
    );
    return new Map(sound.map(([axis, low, high]) => [axis, [low, high] as const]));
  }, [written]);
  function set(axis: number, range: readonly [number, number] | null) {
    const others = [...ranges].filter(([each]) => each !== axis);
    const all = range ? [...others, [axis, range] as const] : others;
    change({ range: all.map(([each, ends]) => [each, ...ends].join("_")), page: null });
  }
  return [ranges, set];
}
