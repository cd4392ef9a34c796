"""What an unquoted scalar means, which depends on the field that holds it."""

import math
import re
from decimal import Decimal

from cubeyard.workflow.shapes import Shape

Scalar = str | int | float | bool | None

_CONSTANTS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_YAML_1_1_BOOLEANS = {
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "on", "On", "ON"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "off", "Off", "OFF"), False),
}
_NUMBER_STARTS = frozenset("+-.0123456789")
_LONGEST_NUMBER = 400  # enough for any float written without an exponent
_OCTAL = re.compile(r"[-+]?0[0-7]+")
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]*|0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+)")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_UNUSABLE = re.compile("[\0\ud800-\udfff]")


def is_ambiguous(text: str) -> bool:
    """Whether `text`, unquoted, might be something other than text."""
    return text in _CONSTANTS or text in _YAML_1_1_BOOLEANS or text[0] in _NUMBER_STARTS


def resolve(text: str, shape: Shape) -> Scalar:
    """Numeric and boolean fields read as in Argo (`0755`, `yes`). Any other never changes a number's spelling."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if shape == "bool":
        return _YAML_1_1_BOOLEANS.get(text, text)
    number = _parse_number(text)
    if number is None:
        return text
    if shape in ("int", "int-or-string"):
        return int(number) if number == int(number) else number
    return number if shape in ("float", "open") or number_text(number) == text else text


def number_text(number: int | float) -> str:
    """A number as Argo writes it into a parameter: no exponent and no `.0`."""
    return str(number) if isinstance(number, int) else format(Decimal(repr(number)), "f").removesuffix(".0")


def unusable_character(text: str) -> str:
    """Names a character of `text` that neither a process's arguments nor a database can hold, if there is one."""
    found = _UNUSABLE.search(text)
    if not found:
        return ""
    return "a NUL character" if found[0] == "\0" else f"half of a surrogate pair (\\u{ord(found[0]):04x})"


def _parse_number(text: str) -> int | float | None:
    if len(text) > _LONGEST_NUMBER or text[0] not in _NUMBER_STARTS:
        return None
    digits = text.replace("_", "")
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    if _INTEGER.fullmatch(digits):
        return int(digits, 0)
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return number
    return None
