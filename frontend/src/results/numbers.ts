export interface Measured {
  value: number | null;
  /** As the task wrote it. */
  text: string;
}

const LOWER_IS_BETTER = new Set(
  "loss logloss error errors err mae mse rmse rmsle mape smape brier perplexity ppl wer cer fpr fnr latency time seconds duration cost".split(
    " ",
  ),
);

/** Short enough for a tile. A whole number keeps every digit, and a number that is not 1 is never shown as 1. */
export function formatMetric({ value, text }: Measured, format: "RAW" | "PERCENTAGE" = "RAW"): string {
  if (value === null) return text;
  if (format === "PERCENTAGE") return formatShare(value, 2);
  if (/^[+-]?\d+$/.test(text)) return text;
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e15)) return value.toExponential(3).replace(/\.?0+e/, "e");
  const rounded = Number(size < 1 ? value.toPrecision(4) : value.toFixed(size < 1000 ? 4 : 1));
  return String(size < 1 && Math.abs(rounded) === 1 ? value : rounded);
}

export function formatShare(share: number, decimals = 1): string {
  const percent = Number((share * 100).toFixed(decimals));
  const step = 10 ** -decimals;
  if (percent === 100 && share < 1) return `>${100 - step}%`;
  return percent === 0 && share > 0 ? `<${step.toFixed(decimals)}%` : `${percent}%`;
}

/** A guess from the name, which the user can overrule. */
export function isLowerBetter(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);
  if (words.includes("neg")) return false; // scikit-learn negates its losses
  return words.some((word) => LOWER_IS_BETTER.has(word)) || /损失|误差|错误|耗时|延迟/.test(name);
}

/** Null unless some value beats another. */
export function bestOf(values: (number | null)[], lowerIsBetter: boolean): number | null {
  const known = values.filter((value) => value !== null);
  if (new Set(known).size < 2) return null;
  return lowerIsBetter ? Math.min(...known) : Math.max(...known);
}

/** Each bar's share of the width. Bars start at zero, or at the lowest value if that is negative. */
export function barLengths(values: (number | null)[]): number[] {
  const known = values.filter((value) => value !== null);
  const [low, high] = [Math.min(0, ...known), Math.max(...known)];
  return values.map((value) => (value === null || high <= low ? 0 : (value - low) / (high - low)));
}
