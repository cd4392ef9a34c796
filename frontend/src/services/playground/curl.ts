import { quoteWord } from "@/templates/commands";
import { type Call, contentTypeOf } from "./calls";

export const KEY_VARIABLE = "CUBEYARD_SERVICE_KEY";
export const BODY_FILE = "request.body";
/** Linux refuses an argument of 128 KiB, and a character may take three bytes. */
const LONGEST_BODY = 32_000;
/** A terminal would act on these, or change them, when the line is pasted. */
const UNPASTABLE = /(?![\t\n])\p{Cc}/u;

export function needsFile({ body = "" }: Call): boolean {
  return body.length > LONGEST_BODY || UNPASTABLE.test(body);
}

/** For any POSIX shell. It never holds a key. */
export function curlLine(
  url: string,
  call: Call,
  needsKey: boolean,
  header?: { name: string; value: string } | null,
): string {
  const { method, body, streams } = call;
  const start = [
    "curl",
    streams && "--no-buffer",
    /[[\]{}]/.test(url) && "--globoff",
    method === "HEAD" ? "--head" : method !== (body ? "POST" : "GET") && `-X ${method}`,
    quoteWord(url),
  ];
  const lines = [
    start.filter(Boolean).join(" "),
    needsKey && `-H "Authorization: Bearer $${KEY_VARIABLE}"`,
    header && `-H ${quoteWord(`${header.name}: ${header.value}`)}`,
    body && `-H ${quoteWord(`Content-Type: ${contentTypeOf(body)}`)}`,
    // Plain --data would read a body that begins with @ as a file's name.
    body && (needsFile(call) ? `--data-binary @${BODY_FILE}` : `--data-raw ${quoteWord(body)}`),
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}
