const WHOLE = /^-?\d+$/;

/** A value as the server spelled it, with every digit. */
export function spelled(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A statistic. Only a fraction is rounded. */
export function figure(value: unknown): string {
  if (value == null) return "–";
  const text = spelled(value);
  if (typeof value === "string" || WHOLE.test(text)) return text;
  const number = Number(text);
  return String(
    Math.abs(number) >= 1e5 && Math.abs(number) < 1e15 ? Math.round(number) : Number(number.toPrecision(5)),
  );
}

/** Of a histogram's bin, which is often a whole day or minute. */
export function edge(value: unknown): string {
  return figure(value)
    .replace(/T00:00:00Z?$/, "")
    .replace(/T(\d\d:\d\d):00/, " $1");
}

/** Never 0% for some, nor 100% for nearly all. */
export function share(count: number, total: number): string {
  const percent = (100 * count) / (total || 1);
  if (count && percent < 0.1) return "<0.1%";
  return count < total && percent > 99.9 ? ">99.9%" : `${Number(percent.toFixed(1))}%`;
}

export function isNumeric(type: string): boolean {
  return type === "integer" || type === "float" || type === "decimal";
}
