import { type ColorName, createColorPalette, namedColors, parseAnsiSequences } from "ansi-sequence-parser";

/** The sixteen named colours are variables, so that they read in both themes. Bright ones share them. */
const palette = createColorPalette(
  Object.fromEntries(
    namedColors.map((name) => [name, `var(--ansi-${name.replace(/^bright(?!Black)/, "").toLowerCase()})`]),
  ) as Record<ColorName, string>,
);

const DECORATIONS: Record<string, string> = {
  bold: "font-weight:700",
  dim: "opacity:.7",
  italic: "font-style:italic",
  underline: "text-decoration:underline",
  strikethrough: "text-decoration:line-through",
};

/** Beyond this many characters a line stays plain, since it is parsed at each scroll. */
const COLOURED_LENGTH = 10_000;

export interface Stretch {
  from: number;
  to: number;
  style: string;
}

/** The styled stretches of a line, by their place in its plain text. */
export function stretchesOf(styled: string): Stretch[] {
  if (!styled.includes("\x1b")) return [];
  const head = styled.slice(0, COLOURED_LENGTH);
  const lastCode = head.lastIndexOf("\x1b");
  const whole = head.includes("m", lastCode) ? head : head.slice(0, lastCode);
  const stretches: Stretch[] = [];
  let from = 0;
  for (const { value, foreground, background, decorations } of parseAnsiSequences(whole)) {
    const rules = [
      foreground && `color:${palette.value(foreground)}`,
      background && `background:color-mix(in srgb,${palette.value(background)} 25%,transparent)`,
      ...[...decorations].map((name) => DECORATIONS[name]),
    ];
    const style = rules.filter(Boolean).join(";");
    if (style) stretches.push({ from, to: from + value.length, style });
    from += value.length;
  }
  return stretches;
}
