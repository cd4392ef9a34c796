"""Sorts cells by how they are written. A column's type follows from the few spellings that it holds."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from functools import lru_cache
from itertools import filterfalse
from typing import Literal, NamedTuple

from cubeyard.tables.dates import has_short_year, read_moments, read_time
from cubeyard.tables.numerals import MARKS, is_missing, read_numeral

Family = Literal["empty", "missing", "number", "boolean", "moment", "time", "text"]
BOOLEANS = dict.fromkeys(("true", "wahr", "vrai", "verdadero"), True) | dict.fromkeys(
    ("false", "falsch", "faux", "falso"), False
)
LONGEST_VALUE = 400

WHOLE = r"-?(?:0|[1-9][0-9]{0,14})"
# The last days of a month are left to the slow way, which knows the calendar.
ISO_DATE = r"[12][0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
ISO_TIMESTAMP = rf"{ISO_DATE}[T ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{{1,6}})?"

_ADDRESS = re.compile(r"(?:(?:1\d\d|2[0-4]\d|25[0-5]|\d\d?)(?:\.(?!$)|$)){4}")
_TELEPHONE = re.compile(r"\+[\d ]{8,}")


class Spelling(NamedTuple):
    family: Family
    kinds: tuple[tuple[str, str], ...] = ()
    """What it is by each convention that can read it: a decimal mark, or an order of day, month and year."""
    is_ambiguous: bool = False
    feature: str = ""
    """A number's unit, or of a date `short` for its year or `dotted`."""


def spell(cell: str) -> Spelling:
    return _spell(cell) if len(cell) <= LONGEST_VALUE else Spelling("text" if cell.strip() else "empty")


@lru_cache(32768)
def _spell(cell: str) -> Spelling:
    if not (text := cell.strip()):
        return Spelling("empty")
    if is_missing(text):
        return Spelling("missing")
    if numerals := {mark: numeral for mark in MARKS if (numeral := read_numeral(text, mark))}:
        if len(text) > 8 and (_ADDRESS.fullmatch(text) or _TELEPHONE.fullmatch(text)):
            return Spelling("number", tuple((mark, "code") for mark in numerals))
        kinds = tuple((mark, _number_kind(numeral.plain)) for mark, numeral in numerals.items())
        return Spelling("number", kinds, len(set(numerals.values())) > 1, next(iter(numerals.values())).unit)
    if text.lower() in BOOLEANS:
        return Spelling("boolean")
    if moments := read_moments(text):
        kinds = tuple((order, _moment_kind(moment)) for order, moment in moments.items())
        is_ambiguous = "dmy" in moments and moments.get("mdy", moments["dmy"]) != moments["dmy"]
        feature = "short" if has_short_year(text) else "dotted" if is_ambiguous and "." in text[:3] else ""
        return Spelling("moment", kinds, is_ambiguous, feature)
    return Spelling("text" if read_time(text) is None else "time")


def _number_kind(plain: str) -> str:
    """`code` would not survive as a number, and `long` survives only as an integer."""
    digits = plain.lstrip("-")
    if digits[0] == "0" and digits[1:2].isdigit():
        return "code"
    if digits.isdigit():
        return "integer" if int(digits) <= 2**53 else "long" if -(2**63) <= int(plain) < 2**63 else "code"
    if "e" in digits:
        return "float" if math.isfinite(float(plain)) else "code"
    return "float" if digits == "inf" or int(digits.partition(".")[0]) <= 2**53 else "code"


def _moment_kind(moment: date) -> str:
    return "date" if not isinstance(moment, datetime) else "zoned" if moment.tzinfo else "timestamp"


_USUAL = {
    "": "",
    "1": WHOLE,
    "12345678901234567": r"[1-9][0-9]{16,17}",
    "0.5": rf"{WHOLE}\.[0-9]{{1,30}}",
    "0,5": rf"{WHOLE},[0-9]{{1,30}}",
    "1.234": r"-?[1-9][0-9]{0,2}\.[0-9]{3}",
    "2000-01-01": ISO_DATE,
    "2000-01-01 00:00": ISO_TIMESTAMP,
    "2000-01-01 00:00Z": rf"{ISO_TIMESTAMP}(?:Z|\+00:00)",
}
_PATTERNS = {spell(example): pattern for example, pattern in _USUAL.items()}


def nothing_new(seen: Iterable[Spelling]) -> str:
    """A pattern for most cells that would tell nothing beyond what was seen. It is many times faster than `spell`."""
    return "|".join(_PATTERNS[each] for each in seen if each in _PATTERNS) or "(?!)"


def unmatched(pattern: str, cells: Sequence[str]) -> list[str]:
    """Each once and in order. Mostly there is none, which one match of all at once can tell."""
    joined = "\n".join(cells) + "\n"
    if re.fullmatch(f"(?:(?:{pattern})\n)*+", joined) and joined.count("\n") == len(cells):
        return []
    return list(filterfalse(re.compile(pattern).fullmatch, dict.fromkeys(cells)))
