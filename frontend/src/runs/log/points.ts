/* eslint-disable no-control-regex -- a name has no control character */

// The same pattern as in myapp/compute/point_lines.py. Both are tested with point-cases.json.
const NAME = /(?:[^\x00-\x20="]+|"(?:[^\x00-\x1f"\\]|\\["\\])+")/.source;
const NUMBER = /[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,4})?|[nN][aA][nN]|[iI][nN][fF](?:inity|INITY)?)/.source;
const LINE = new RegExp(`::metrics:: step=(?=[^\\n]{0,4078}\\n)\\d{1,15}(?: +${NAME}=${NUMBER}%?)+ *\\r?\\n`, "g");

/** The server's streams leave the points of metrics out, but its bytes have them. */
export function withoutPoints(text: string): string {
  return text.replace(LINE, "");
}
