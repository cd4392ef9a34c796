"""Sprig's date functions."""

from collections.abc import Callable

from ..builtins import now
from ..errors import ExpressionError
from ..functions import Function, World
from ..gonumbers import Int64, parse_int, wrap
from ..gotime import (
    DAY,
    HOUR,
    LOCAL_ZONE,
    MINUTE,
    SECOND,
    UTC_ZONE,
    ZERO_TIME,
    Duration,
    Time,
    load_zone,
    read_duration,
)
from ..layouts import format_time, parse_time, try_layouts
from ..values import Value, is_int

_ROUND_UNITS = {"y": 365 * DAY, "mo": 30 * DAY, "d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}


def _or(fallback: Value, attempt: Callable[[str], Value], text: str) -> Value:
    try:
        return attempt(text)
    except ExpressionError:
        return fallback


def _moment(world: World, value: Value) -> Time:
    """Sprig takes anything but a time or Unix seconds, even a string that spells a date, for now."""
    return value if isinstance(value, Time) else Time(value * SECOND) if is_int(value) else now(world)


def _format(world: World, layout: str, value: Value, zone: str = "Local") -> str:
    return format_time(_moment(world, value).within(_or(UTC_ZONE, load_zone, zone)), layout)


def _ago(world: World, value: Value) -> str:
    return str(now(world).since(_moment(world, value)).round(Duration(SECOND)))


def _duration(value: Value) -> str:
    seconds = parse_int(value) if isinstance(value, str) else value if isinstance(value, Int64) else 0
    return str(Duration(wrap((seconds or 0) * SECOND)))


def _round_duration(world: World, value: Value) -> str:
    if isinstance(value, str):
        size = _or(Duration(0), read_duration, value).nanoseconds
    elif isinstance(value, Time):
        size = now(world).since(value).nanoseconds
    else:
        size = value if isinstance(value, Int64) else 0
    return next((f"{abs(size) // unit}{name}" for name, unit in _ROUND_UNITS.items() if abs(size) > unit), "0s")


_IN_ZONE = Function("string any string", _format, worldly=True)
_MODIFY = Function("string time", lambda change, time: time.add(_or(Duration(0), read_duration, change)))
_MUST_MODIFY = Function("string time", lambda change, time: time.add(read_duration(change)))
DATES = {
    "now": Function("", now, worldly=True),
    "ago": Function("any", _ago, worldly=True),
    "date": Function("string any", _format, worldly=True),
    "dateInZone": _IN_ZONE,
    "date_in_zone": _IN_ZONE,
    "htmlDate": Function("any", lambda world, value: _format(world, "2006-01-02", value), worldly=True),
    "htmlDateInZone": Function("any string", lambda world, *rest: _format(world, "2006-01-02", *rest), worldly=True),
    "dateModify": _MODIFY,
    "date_modify": _MODIFY,
    "mustDateModify": _MUST_MODIFY,
    "must_date_modify": _MUST_MODIFY,
    "toDate": Function("string string", lambda layout, text: try_layouts([layout], text, LOCAL_ZONE) or ZERO_TIME),
    "mustToDate": Function("string string", lambda layout, text: parse_time(layout, text, LOCAL_ZONE)),
    "unixEpoch": Function("time", lambda time: str(time.nanoseconds // SECOND)),
    "duration": Function("any", _duration),
    "durationRound": Function("any", _round_duration, worldly=True),
}
