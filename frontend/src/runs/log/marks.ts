// After a space or a quote, a mark is likely in a traceback or in the trace of a shell, and the server leaves it too.
const EVENT = /(?<![ '"])::event:: ([^\r\n]*)(?=\r?\n)/g;
const TRIAL = /^::trial:: \{[^\n]*\n/gm;

/** An event of the timeline stands out without its mark. Ray Tune's reports are left to the study's page. */
export function withMarksShown(text: string): string {
  return text.replace(TRIAL, "").replace(EVENT, "\x1b[1m▸ $1\x1b[0m");
}
