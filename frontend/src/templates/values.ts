// The rules of myapp/templates/values.py, so that a field need not wait for the server.
import { useFieldText } from "./fieldText";
import type { Argument } from "./spec";

const t = useFieldText.now;
const NUMBER = /^([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,4}))?$/;
const UNUSABLE = /[\0\p{Surrogate}]/u;

/** `digits` × 10^`exponent`, exactly. */
function parseNumber(text: string): { digits: bigint; exponent: number } | undefined {
  const match = NUMBER.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = match;
  return { digits: BigInt(`${sign}${whole}${fraction}`), exponent: Number(exponent) - fraction.length };
}

/** False unless both are numbers. */
function isBelow(leftText: string, rightText: string): boolean {
  const [left, right] = [parseNumber(leftText), parseNumber(rightText)];
  if (!left || !right) return false;
  const shift = left.exponent - right.exponent;
  return left.digits * 10n ** BigInt(Math.max(shift, 0)) < right.digits * 10n ** BigInt(Math.max(-shift, 0));
}

function numberProblem({ integer, minimum, maximum }: Argument, text: string): string | undefined {
  if (integer && !/^[-+]?\d+$/.test(text)) return t("notInteger");
  if (!NUMBER.test(text)) return t("notNumber");
  if (isBelow(text, minimum ?? "")) return t("atLeast", { bound: minimum });
  if (isBelow(maximum ?? "", text)) return t("atMost", { bound: maximum });
  return undefined;
}

function jsonProblem(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return t("notJson", { cause: (error as SyntaxError).message });
  }
}

/** The items of a list's value, or undefined if it is not one. */
export function parseList(text: string): string[] | undefined {
  const items: unknown = jsonProblem(text) ? undefined : JSON.parse(text);
  return Array.isArray(items) && items.every((item) => typeof item === "string") ? items : undefined;
}

function listProblem(text: string, required = false): string | undefined {
  const items = parseList(text);
  if (!items) return t("notList");
  if (items.some((item) => UNUSABLE.test(item))) return t("unusable");
  return required && !items.length ? t("noItems") : undefined;
}

/** What is wrong with this value, in the user's language. Undefined stands for the argument's default. */
export function problemWith(argument: Argument, given: string | undefined): string | undefined {
  const text = given ?? argument.default;
  if (!text && argument.required) return t("required");
  if (text == null) return undefined;
  if (UNUSABLE.test(text)) return t("unusable");
  switch (argument.type) {
    case "number":
      return numberProblem(argument, text);
    case "boolean":
      return text === "true" || text === "false" ? undefined : t("notBoolean");
    case "choice":
      return argument.choices?.includes(text) ? undefined : t("notChoice");
    case "list":
      return listProblem(text, argument.required);
    case "json":
      return jsonProblem(text);
    case "path":
      return /[\r\n]/.test(text) ? t("notPath") : undefined;
    case "secret":
      return /^[A-Za-z_]\w*$/.test(text) ? undefined : t("notSecret");
    default:
      return undefined;
  }
}

/** Such as `0 – 1` or `≥ 1`, and empty without bounds. */
export function rangeOf({ minimum, maximum }: Argument): string {
  if (minimum && maximum) return `${minimum} – ${maximum}`;
  return minimum ? `≥ ${minimum}` : maximum ? `≤ ${maximum}` : "";
}
