"""Rewrites a column's cells in the one spelling that both DuckDB and Python read."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import JsonValue

from cubeyard.tables.cells import StoredText
from cubeyard.tables.dates import read_day_number, read_moments, read_time
from cubeyard.tables.deciding import Reading
from cubeyard.tables.numerals import is_missing, read_numeral
from cubeyard.tables.spellings import BOOLEANS, ISO_DATE, ISO_TIMESTAMP, LONGEST_VALUE, WHOLE, unmatched
from cubeyard.tables.values import json_value

_ANSWERS = (
    BOOLEANS | dict.fromkeys(("1", "yes", "y", "t", "是"), True) | dict.fromkeys(("0", "no", "n", "f", "否"), False)
)
_GUARDED = re.compile(r'\s*="([0-9]+)"\s*')
_PARSERS: dict[str, Callable[[str], Any]] = {
    "integer": int,
    "float": float,
    "boolean": json.loads,
    "json": json.loads,
    "timestamp": datetime.fromisoformat,
}


def convert_cells(cells: Sequence[str], reading: Reading) -> tuple[Sequence[str | None], set[str]]:
    """None for a missing value. Also gives the cells that are not of the column's type."""
    if reading.type == "json":
        return [
            json.dumps(cell, ensure_ascii=False) if type(cell) is StoredText else cell or None for cell in cells
        ], set()
    if reading.type == "text":
        if '="' in "".join(cells):  # exports keep Excel from taking a code for a number by writing ="00123"
            cells = [code[1] if type(cell) is str and (code := _GUARDED.fullmatch(cell)) else cell for cell in cells]
        return [cell if type(cell) is StoredText else cell.strip() or None for cell in cells], set()
    if reading[:2] == ("float", "comma") and not unmatched(rf"(?:{WHOLE}(?:,[0-9]{{1,30}})?)?", cells):
        return [cell.replace(",", ".") or None for cell in cells], set()
    changed, misfits = dict[str, str | None](), set[str]()
    for cell in unmatched(_unchanged(reading), cells):
        changed[cell] = value = _convert(cell, reading) if len(cell) <= LONGEST_VALUE else None
        if value is None and not is_missing(cell):
            misfits.add(cell)
    return list(map(changed.get, cells, cells)) if changed else cells, misfits


def as_json(cell: str | None, reading: Reading) -> JsonValue:
    """Of a converted cell."""
    return None if cell is None else json_value(_PARSERS.get(reading.type, str)(cell))


def _unchanged(reading: Reading) -> str:
    patterns = {
        "integer": r"-?(?:0|[1-9][0-9]{0,17})",
        "float": rf"{WHOLE}(?:\.[0-9]{{1,30}})?" if reading.convention == "point" else WHOLE,
        "date": ISO_DATE,
        "timestamp": ISO_TIMESTAMP + (r"(?:Z|\+00:00)" if reading.zone else ""),
    }
    return patterns.get(reading.type, "(?!)")


@lru_cache(32768)
def _convert(cell: str, reading: Reading) -> str | None:
    text = cell.strip()
    if reading.type in ("integer", "float"):
        if not (numeral := read_numeral(text, reading.convention)):
            return None
        return numeral.plain if reading.type == "float" else _whole(Decimal(numeral.plain))
    if reading.type == "boolean":
        return json.dumps(_ANSWERS[text.lower()]) if text.lower() in _ANSWERS else None
    if reading.type == "time":
        return None if (clock := read_time(text)) is None else clock.isoformat()
    moment = read_moments(text).get(reading.convention) or read_day_number(text)
    return None if moment is None else _moment(moment, reading)


def _whole(number: Decimal) -> str | None:
    return str(int(number)) if -(2**63) <= number < 2**63 and number == int(number) else None


def _moment(moment: date, reading: Reading) -> str | None:
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    if reading.type == "date":
        return moment.date().isoformat() if moment.time() == time() else None
    if reading.zone and not moment.tzinfo:
        try:
            moment = moment.replace(tzinfo=ZoneInfo(reading.zone)).astimezone(UTC)
        except OverflowError:
            return None
    return moment.isoformat()
