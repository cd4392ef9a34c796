/* eslint-disable no-control-regex -- control characters are this file's subject */

const CONTROL = /[\x00-\x08\x0b-\x1f\x7f]/;
const STYLE = /\x1b\[[\d;]*m/g;
/** A style is captured. The rest moves the cursor, sets a title, or is a sequence that was cut short. */
const ESCAPE = /(\x1b\[[\d;]*m)|\x1b\[[0-?]*[ -/]*[@-~]?|\x1b\][^\x07\x1b]*|\x1b[ -/]*[0-~]?|[\x00-\x08\x0b-\x1f\x7f]/g;
const RESET = "\x1b[0m";
const STYLES_CARRIED = 8;
/** Wrapping a line of megabytes would block the page for seconds. */
const LONGEST_LINE = 20_000;

export interface Line {
  plain: string;
  /** `plain` with its colour codes, beginning with those that earlier lines left on. */
  styled: string;
  /** The codes that it leaves on. */
  carried: string;
}

/** A line as a terminal would leave it: of a progress bar, only the last drawing. */
export function readLine(raw: string, carried: string): Line {
  if (!CONTROL.test(raw)) return { plain: shortened(raw), styled: carried + raw, carried };
  const drawings = raw.split("\r");
  let styled = "";
  let plain = "";
  let overdrawn = drawings.length;
  while (overdrawn > 0 && !plain) {
    const cleaned = (drawings[--overdrawn] ?? "").replace(ESCAPE, (_, style?: string) => style ?? "");
    styled = cleaned.replaceAll("\x1b[m", RESET) + styled;
    plain = cleaned.replace(STYLE, "");
  }
  styled = (overdrawn ? stylesLeftOn(carried + drawings.slice(0, overdrawn).join("")) : carried) + styled;
  return { plain: shortened(plain), styled, carried: stylesLeftOn(styled) };
}

function shortened(line: string): string {
  const cut = line.length - LONGEST_LINE;
  return cut > 0 ? `${line.slice(0, LONGEST_LINE)}… [+${cut.toLocaleString("en")}]` : line;
}

function stylesLeftOn(text: string): string {
  const afterReset = text.slice(Math.max(0, text.lastIndexOf(RESET)));
  const codes = afterReset.match(STYLE) ?? [];
  return codes
    .slice(codes[0] === RESET ? 1 : 0)
    .slice(-STYLES_CARRIED)
    .join("");
}
