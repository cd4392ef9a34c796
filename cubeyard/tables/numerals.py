"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

MARKS = ("point", "comma")
MISSING = frozenset(
    {"", "-", "--", "—", "–", "?", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#wert!"}
)
_CURRENCY = re.compile(r"^([-+]?)([$€£¥₹]) ?| ?([$€£¥₹])$")
_INFINITY = re.compile(r"([-+]?)(?:inf|infinity|∞)", re.IGNORECASE)


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"([-+]?)(?=[{decimal}]?\d)({whole})?(?:[{decimal}](\d*))?([eE][-+]?\d{{1,4}})?( ?%)?")


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_BARE = {"point": re.compile(r"-?[0-9]+(?:\.[0-9]+)?"), "comma": re.compile(r"-?[0-9]+(?:,[0-9]+)?")}


class Numeral(NamedTuple):
    plain: str
    """As programs write it, with every digit."""
    unit: str = ""
    """A currency sign, or the `%` by which it was divided."""


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def read_numeral(cell: str, mark: str) -> Numeral | None:
    """None if the cell is no number with that decimal mark."""
    if _BARE[mark].fullmatch(cell):
        return Numeral(cell.replace(",", "."))
    text, unit = cell.strip(), ""
    if not text.isascii():
        if any(map(_is_raised, text)):
            return None
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):  # and SAP's
        text = f"-{text[:-1]}"
    if currency := _CURRENCY.search(text):
        text, unit = (
            f"{text[: currency.start()]}{currency[1] or ''}{text[currency.end() :]}",
            currency[2] or currency[3],
        )
    if not (match := _PATTERNS[mark].fullmatch(text)):
        return Numeral(f"{match[1]}inf") if (match := _INFINITY.fullmatch(text)) else None
    sign, whole, fraction, exponent, percent = match.groups("")
    plain = (
        f"{sign.lstrip('+')}{''.join(filter(str.isdecimal, whole)) or 0}{fraction and '.'}{fraction}{exponent.lower()}"
    )
    if not plain.isascii():  # the digits of another script
        plain = "".join(str(unicodedata.decimal(each, each)) for each in plain)
    return Numeral(f"{Decimal(plain).scaleb(-2):e}", "%") if percent else Numeral(plain, unit)


def read_number(cell: str, mark: str) -> float | None:
    if mark == "point" and "_" not in cell:
        with suppress(ValueError):
            return None if math.isnan(value := float(cell)) else value
    numeral = read_numeral(cell, mark)
    return None if numeral is None else float(numeral.plain)


def is_number(cell: str) -> bool:
    return any(read_numeral(cell, mark) for mark in MARKS)


def is_doubtful(cell: str, delimiter: str | None) -> bool:
    """Of a cell with two readings. `1.234` is doubted only beside semicolons, the habit of decimal commas."""
    return "," in cell or delimiter == ";"


def _is_raised(character: str) -> bool:
    """Normalised, `10²` would be 102."""
    return character.isdigit() and not character.isdecimal()
