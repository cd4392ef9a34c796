"""Gives a value from a request the type of its key or feature. Nothing is rounded or guessed."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from typing import Any

from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.features.models import FeatureType

_DIGITS = re.compile(r"0|-?[1-9][0-9]{0,18}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_EXACT_FLOATS = 2**53
_WANTED: dict[FeatureType, str] = {
    "text": "text",
    "integer": "a whole number of at most 64 bits",
    "float": "a number",
    "boolean": "true or false",
    "date": "a date such as 2026-01-31",
    "timestamp": "a time such as 2026-01-31T09:30:00Z",
    "text_list": "a list of texts",
    "integer_list": "a list of whole numbers of at most 64 bits",
    "float_list": "a list of numbers",
}


def typed(value: object, kind: FeatureType, name: str, row: int, zone: tzinfo = UTC) -> Any:
    """None stays. `row` counts from 1, and `zone` is that of a time that names none."""
    if value is None:
        return None
    with suppress(ValueError, OverflowError):
        if kind == "timestamp":
            return _instant(value, zone)
        read = _READERS[kind.removesuffix("_list")]
        if not kind.endswith("_list"):
            return read(value)
        if type(value) is list:
            return [None if item is None else read(item) for item in value]
    shown = excerpt(json.dumps(value, ensure_ascii=False).encode(errors="replace").decode())
    raise InvalidInputError(f"Row {row}: {name!r} takes {_WANTED[kind]}, and {shown} is not that.")


def _text(value: object) -> str:
    text = value if type(value) is str else str(value if type(value) is int else _integer(value))
    text.encode()  # half a surrogate pair can be stored nowhere
    return text


def _integer(value: object) -> int:
    """Also as text, since JavaScript would round it otherwise."""
    is_spelled = type(value) is str and _DIGITS.fullmatch(value)
    is_whole = type(value) is float and value.is_integer() and abs(value) < _EXACT_FLOATS
    if isinstance(value, str | float) and (is_spelled or is_whole):
        value = int(value)
    if type(value) is not int or not -(2**63) <= value < 2**63:
        raise ValueError
    return value


def _float(value: object) -> float | None:
    if type(value) is not float and type(value) is not int:
        raise ValueError
    return float(value) if math.isfinite(value) else None


def _boolean(value: object) -> bool:
    if type(value) is not bool:
        raise ValueError
    return value


def _date(value: object) -> date:
    if type(value) is not str or not _DAY.fullmatch(value):
        raise ValueError
    return date.fromisoformat(value)


def _instant(value: object, zone: tzinfo) -> datetime:
    if type(value) is not str or not _DAY.match(value):
        raise ValueError
    time = datetime.fromisoformat(value)
    # Of an hour that comes twice, a training set takes the second.
    return (time if time.tzinfo else time.replace(tzinfo=zone, fold=_later_fold(time, zone))).astimezone(UTC)


def _later_fold(time: datetime, zone: tzinfo) -> int:
    return max((0, 1), key=lambda fold: time.replace(tzinfo=zone, fold=fold).timestamp())


_READERS: dict[str, Callable[[object], object]] = {
    "text": _text,
    "integer": _integer,
    "float": _float,
    "boolean": _boolean,
    "date": _date,
}
