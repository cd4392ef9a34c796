"""JSON as Go's `encoding/json` reads and writes it."""

import json
import math
import re
from collections.abc import Mapping
from datetime import datetime

from .errors import ExpressionError, excerpt
from .gonumbers import shortest
from .gostrings import SURROGATE, encode_base64, from_bytes, to_bytes
from .gotime import Duration, Named, Time, Zone
from .layouts import RFC3339_NANO, format_time
from .limits import spend, spend_text
from .values import LooseMap, OwnMap, Value, describe, is_nil

_ALWAYS_ESCAPED = re.compile("[\u2028\u2029\ud800-\udfff]")
_string_literal = json.JSONEncoder(ensure_ascii=False).encode


def go_json(value: object) -> str:
    """Go's `json.Marshal`: compact, keys sorted, `<`, `>` and `&` escaped, whole floats without `.0`."""
    try:
        return write_json(value)
    except RecursionError:
        raise ExpressionError("the value is nested too deeply for JSON, or contains itself") from None


def render(value: object) -> str:
    """The text that `{{= ...}}` puts in place: a string as it is, anything else as JSON. Nil is an error."""
    if value is None:
        raise ExpressionError("the expression gave nil; check its names, or give a fallback with `??`")
    if isinstance(value, str):
        return value if value.isascii() else SURROGATE.sub("\ufffd", from_bytes(to_bytes(value)))
    text = go_json(value)
    return text[1:-1] if text.startswith('"') else text  # times and bytes are JSON strings


def write_json(value: Value, *, indent: bool = False, escape_html: bool = True) -> str:
    text = _write(value, "\n" if indent else "")
    if escape_html:
        spend_text(5 * sum(map(text.count, "<>&")))
        text = text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")
    return text


def _write(value: Value, margin: str) -> str:
    if isinstance(value, str):
        return _write_string(value)
    spend_text(len(margin))
    if is_nil(value):
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int) and value.bit_length() < 1024:
        return str(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ExpressionError(f"{shortest(value)} has no JSON form; check for a division by zero")
        return shortest(value, range(-6, 21)).replace("e-0", "e-")
    inner = margin and margin + "  "
    if isinstance(value, list | tuple):
        return _enclose("[]", [_write(item, inner) for item in value], margin, inner)
    if isinstance(value, LooseMap):
        raise ExpressionError("Argo cannot write a map from `groupBy` or `fromPairs` as JSON; use `toPairs` or a key")
    if isinstance(value, Mapping):
        colon = ": " if margin else ":"
        members = [_write_string(str(key)) + colon + _write(value[key], inner) for key in sorted(value, key=str)]
        return _enclose("{}", members, margin, inner)
    return _write_special(value)


def _enclose(brackets: str, members: list[str], margin: str, inner: str) -> str:
    spend_text(len(inner) * len(members))
    return brackets[0] + inner + f",{inner}".join(members) + margin + brackets[1] if members else brackets


def _write_string(text: str) -> str:
    spend_text(len(text))
    if text.isascii():
        return _string_literal(text)
    literal = _string_literal(from_bytes(to_bytes(text)))
    return _ALWAYS_ESCAPED.sub(_escape, literal)


def _escape(match: re.Match[str]) -> str:
    spend(1)
    return "\\ufffd" if match[0] >= "\ud800" else f"\\u{ord(match[0]):04x}"


def _write_special(value: Value) -> str:
    match value:
        case datetime():
            return _write_special(Time.of(value))
        case Time() if 0 <= value.clock().year <= 9999:
            return f'"{format_time(value, RFC3339_NANO)}"'
        case Duration():
            return str(value.nanoseconds)
        case Named():
            return str(value.number)
        case Zone():
            return "{}"
        case bytes():
            spend_text(len(value))
            return f'"{encode_base64(value)}"'
        case _ if hasattr(value, "json_text"):
            return _write_string(value.json_text)
    raise ExpressionError(f"this {describe(value).split()[1]} has no JSON form")


def read_json(text: str) -> Value:
    """Every number becomes a float, as in Go."""
    spend_text(len(text))
    spend(sum(map(text.count, ",[{")))
    try:
        return _decoder.decode(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at').lower()} at character {error.pos + 1}"
        raise ExpressionError(f"{excerpt(text, error.pos)} is not JSON: {cause}") from None


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ExpressionError(f"JSON cannot hold the number {excerpt(text)}")
    return number


_decoder = json.JSONDecoder(parse_int=_finite, parse_float=_finite, parse_constant=_finite, object_pairs_hook=OwnMap)
