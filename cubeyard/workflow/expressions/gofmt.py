"""Go's `fmt`: the default form of a value (`%v`), quoting, and `Sprintf`."""

import math
import re
from collections.abc import Mapping

from .gonumbers import shortest
from .gostrings import to_bytes
from .gotime import Time
from .layouts import format_time
from .limits import bounded, spend, spend_text
from .values import Value, adopt, entries, is_int, kind

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v", "\\": "\\"}
_DIRECTIVE = re.compile(
    r"%(?P<flags>[-+# 0]*+)(?P<width>[0-9]{0,7}+)(?:\.(?P<precision>[0-9]{0,7}+))?"
    r"(?:\[(?P<index>[0-9]{1,7})\])?(?P<verb>.?)",
    re.DOTALL,
)
_BASES = {"d": "d", "v": "d", "b": "b", "o": "o", "O": "o", "x": "x", "X": "X"}


def text_of(value: Value) -> str:
    """What `%v` prints."""
    if isinstance(value, str):
        spend_text(len(value))
        return value
    spend(2)
    if value is None:
        return "<nil>"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return shortest(value)
    if isinstance(value, list | bytes):
        return "[" + " ".join([text_of(adopt(item)) for item in value]) + "]"
    if isinstance(value, Mapping):
        return "map[" + " ".join([f"{text_of(key)}:{text_of(item)}" for key, item in entries(value)]) + "]"
    if isinstance(value, Time):
        return format_time(value, "2006-01-02 15:04:05.999999999 -0700 MST")
    return str(value)


def quote(text: str, mark: str = '"') -> str:
    """The text as a Go literal."""
    spend(len(text) // 4)
    return mark + text.translate({ord(char): _escape(char, mark) for char in set(text)}) + mark


def _escape(char: str, mark: str) -> str:
    code = ord(char)
    if char == mark or char in _ESCAPES:
        return "\\" + _ESCAPES.get(char, char)
    if char.isprintable():
        return char
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def go_format(format: str, *args: object) -> str:
    """Go's `fmt.Sprintf` for numbers, strings and booleans. A wrong directive is marked in the text: `%!s(int=1)`."""
    values = [adopt(arg) for arg in args]
    following = 0
    indexed = False

    def directive(match: re.Match[str]) -> str:
        nonlocal following, indexed
        verb = match["verb"]
        if verb in ("", "%"):
            return verb or "%!(NOVERB)"
        if match["index"]:
            indexed = True
            if not 1 <= int(match["index"]) <= len(values) or match["width"] or match["precision"] is not None:
                return f"%!{verb}(BADINDEX)"
            following = int(match["index"]) - 1
        if following >= len(values):
            return f"%!{verb}(MISSING)"
        following += 1
        width, precision = (
            int(match["width"] or 0),
            None if match["precision"] is None else int(match["precision"] or 0),
        )
        spend_text(width + (precision or 0))
        return _format_one(values[following - 1], verb, match["flags"], width, precision)

    with bounded(format):
        text = _DIRECTIVE.sub(directive, format)
        if following < len(values) and not indexed:
            text += f"%!(EXTRA {', '.join(f'{_type(value)}={text_of(value)}' for value in values[following:])})"
        return text


def _type(value: Value) -> str:
    return "float64" if isinstance(value, float) else kind(value)


def _format_one(value: Value, verb: str, flags: str, width: int, precision: int | None) -> str:
    zeros = "0" in flags and "-" not in flags
    if is_int(value) and verb in _BASES:
        sign = _sign(value < 0, flags, verb)
        least = precision if precision is not None else width - len(sign) if zeros else 1
        digits = format(abs(value), _BASES[verb]).lstrip("0").zfill(max(least, precision is None))
        prefix = {"b": "0b", "x": "0x", "X": "0X", "o": "" if digits.startswith("0") else "0"}.get(verb, "")
        text, zeros = sign + ("0o" if verb == "O" else prefix if "#" in flags else "") + digits, False
    elif is_int(value) and verb in "cqU":
        char = chr(value) if 0 <= value <= 0x10FFFF and not 0xD800 <= value <= 0xDFFF else "\ufffd"
        text = char if verb == "c" else quote(char, "'") if verb == "q" else f"U+{value % 2**64:04X}"
        zeros = zeros and verb != "U"
    elif isinstance(value, float) and verb in "veEfFgG":
        sign = _sign(math.copysign(1, value) < 0, flags, verb)
        if not math.isfinite(value):
            text, zeros = shortest(value), False
        elif precision is None and verb in "vgG":
            text = sign + shortest(abs(value)).replace("e", "E" if verb == "G" else "e")
        else:
            text = sign + format(abs(value), f".{6 if precision is None else precision}{verb.replace('v', 'g')}")
        text = text.zfill(width) if zeros else text
    elif isinstance(value, str) and verb in "vsqxX":
        text = value[:precision]
        if verb in "xX":
            text = to_bytes(text).hex() if verb == "x" else to_bytes(text).hex().upper()
        text = quote(text) if verb == "q" else text
    elif verb == "T":
        text = _type(value)
    elif verb == "v" or (verb == "t" and isinstance(value, bool)):
        text = text_of(value)
    else:
        shown = _format_one(value, "d" if is_int(value) else "v", flags, width, precision)
        return f"%!{verb}(<nil>)" if value is None else f"%!{verb}({_type(value)}={shown})"
    return text.ljust(width) if "-" in flags else text.rjust(width, "0" if zeros else " ")


def _sign(negative: bool, flags: str, verb: str) -> str:
    return "-" if negative else "+" if "+" in flags and verb != "v" else " " if " " in flags else ""
