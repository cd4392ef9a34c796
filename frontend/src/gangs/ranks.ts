import { SERIES } from "@/app/palette";

// As myapp/compute/gangs/labels.py writes it.
const LABEL = /^\[rank (\d{1,3}) [a-z]+-\d{1,3}\] /;

/** The label that begins a line of a gang's merged log. */
export function labelOf(line: string): { text: string; rank: number } | undefined {
  const found = line.startsWith("[rank ") ? LABEL.exec(line) : null;
  return found ? { text: found[0], rank: Number(found[1]) } : undefined;
}

/** Mixed with the text's colour, so that it can be read in both themes. */
export function rankColour(rank: number): string {
  return `color-mix(in srgb, ${SERIES[rank % SERIES.length]} 72%, var(--text))`;
}
