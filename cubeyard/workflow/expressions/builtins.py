"""expr-lang's built-in functions, and the four that Argo adds."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce

from . import gonumbers, gostrings
from .errors import ExpressionError, excerpt
from .functions import Function, World
from .gofmt import text_of
from .gojson import read_json, write_json
from .gonumbers import truncate, wrap
from .gostrings import to_bytes
from .gotime import Duration, Named, Time, load_zone, read_duration
from .jsonpaths import query
from .layouts import RFC3339, parse_time, try_layouts
from .limits import spend
from .operators import member
from .predicates import PREDICATES, sort_by
from .values import LooseMap, NilList, Value, as_key, describe, distinct, entries, is_int, is_number, kind

_DATE_LAYOUTS = [
    *("2006-01-02", "15:04:05", "2006-01-02 15:04:05", RFC3339),
    *("02 Jan 06 15:04 MST", "Monday, 02-Jan-06 15:04:05 MST", "Mon, 02 Jan 2006 15:04:05 MST"),
]
_TYPE_NAMES = {
    **{"time": "time.Time", "duration": "time.Duration", "month": "time.Month", "weekday": "time.Weekday"},
    **{"bytes": "array", "zone": "time.Location", "version": "github.com/Masterminds/semver/v3.Version"},
}


def _int(value: Value) -> int:
    if isinstance(value, Duration | Named):
        return value.nanoseconds if isinstance(value, Duration) else value.number
    number = gonumbers.parse_int(value) if isinstance(value, str) else truncate(value) if is_number(value) else None
    if number is None:
        raise ExpressionError(f"{describe(value)} is not a whole number")
    return number


def _float(value: Value) -> float:
    number = gonumbers.parse_float(value) if isinstance(value, str) else float(value) if is_number(value) else None
    if number is None:
        raise ExpressionError(f"{describe(value)} is not a number")
    return number


def _len(value: Value) -> int:
    if not isinstance(value, str | bytes | list | Mapping):
        raise ExpressionError(f"{describe(value)} has no length")
    return len(value)


def _split(text: str, separator: str, limit: int = -1) -> list[str]:
    return gostrings.split(text, separator, limit) if limit else NilList()


def _split_after(text: str, separator: str, limit: int = -1) -> list[str]:
    parts = gostrings.split(text, separator, limit)
    return [part + separator for part in parts[:-1]] + parts[-1:] if limit else NilList()


def _join(items: list[Value], separator: str = "") -> str:
    for item in items:
        if not isinstance(item, str):
            raise ExpressionError(f"{describe(item)} is not a string; convert the items with `map(..., string(#))`")
    return gostrings.join(items, separator)


def _flatten(items: list[Value]) -> list[Value]:
    spend(len(items))
    flat: list[Value] = []
    for item in items:
        flat += _flatten(item) if isinstance(item, list) else [item]
    return flat


def _numbers(*values: Value) -> list[Value]:
    flat = _flatten(list(values))
    for value in flat:
        if not is_number(value):
            raise ExpressionError(f"{describe(value)} is not a number")
    return flat


def _extreme(pick: Callable[..., Value]) -> Function:
    def extreme(*values: Value) -> Value:
        alone = len(values) == 1 and not isinstance(values[0], list)
        return values[0] if alone else pick(_numbers(*values), default=None)

    return Function("any any...", extreme)


def _mean(*values: Value) -> float:
    numbers = _numbers(*values)
    return float(reduce(operator.add, numbers, 0.0) / len(numbers)) if numbers else 0.0


def _median(*values: Value) -> float:
    numbers = sorted(map(float, _numbers(*values))) or [0.0]
    middle = len(numbers) // 2
    return numbers[middle] if len(numbers) % 2 else (numbers[middle - 1] + numbers[middle]) / 2


def _date(text: str, layout: str | None = None, zone: str = "UTC") -> Time:
    if layout is not None:
        return parse_time(layout, text, load_zone(zone))
    time = try_layouts(_DATE_LAYOUTS, text)
    if time is None:
        raise ExpressionError(f"{excerpt(text)} is not a date such as 2026-03-01; give its layout as a second argument")
    return time


def now(world: World) -> Time:
    return Time.of(world.now).within(load_zone("Local"))


def _get(holder: Value, key: Value) -> Value:
    if isinstance(holder, Mapping):
        return member(holder, key) if as_key(key) in holder else None
    if not isinstance(holder, list | str | bytes):
        return None
    spend(0 if isinstance(holder, list) else len(holder) // 32)
    size = len(to_bytes(holder) if isinstance(holder, str) else holder)
    return None if is_number(key) and not -size <= truncate(key) < size else member(holder, key)


def _end(index: int) -> Function:
    return Function("any", lambda items: _get(items, index), constant_time=True)


def _take(items: list[Value], count: int) -> list[Value]:
    if count < 0:
        raise ExpressionError(f"the count is negative ({count})")
    return items[:count]


def _from_pairs(pairs: list[Value]) -> LooseMap:
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise ExpressionError("each item must be an array of a key and a value")
    return LooseMap((as_key(key), value) for key, value in pairs)


def concat(*lists: list[Value]) -> list[Value]:
    return [item for items in lists for item in items] or NilList()


def _bits(combine: Callable[[int, int], int]) -> Function:
    return Function("int int", lambda left, right: wrap(combine(left, right)))


def _shift(count: int) -> int:
    if count < 0:
        raise ExpressionError(f"the count is negative ({count})")
    return min(count, 64)


BUILTINS = {
    **PREDICATES,
    # Conversion
    "type": Function("any", lambda value: _TYPE_NAMES.get(kind(value), kind(value)), constant_time=True),
    "int": Function("any", _int),
    "float": Function("any", _float),
    "string": Function("any", text_of),
    "toJSON": Function("any", lambda value: write_json(value, indent=True)),
    "fromJSON": Function("string", read_json),
    "toBase64": Function("string", lambda text: gostrings.encode_base64(to_bytes(text))),
    "fromBase64": Function("string", gostrings.decode_base64),
    # Strings
    "trim": Function("string string?", gostrings.trim),
    "trimPrefix": Function("string string?", lambda text, prefix=" ": text.removeprefix(prefix)),
    "trimSuffix": Function("string string?", lambda text, suffix=" ": text.removesuffix(suffix)),
    "upper": Function("string", gostrings.upper),
    "lower": Function("string", gostrings.lower),
    "split": Function("string string index?", _split),
    "splitAfter": Function("string string index?", _split_after),
    "replace": Function("string string string index?", gostrings.replace),
    "repeat": Function("string index", gostrings.repeat),
    "join": Function("array string?", _join),
    "indexOf": Function("string string", lambda text, part: to_bytes(text).find(to_bytes(part))),
    "lastIndexOf": Function("string string", gostrings.last_index),
    "hasPrefix": Function("string string", str.startswith),
    "hasSuffix": Function("string string", str.endswith),
    # Numbers
    "abs": Function("number", lambda number: wrap(abs(number)) if is_int(number) else abs(number)),
    "ceil": Function("number", lambda number: gonumbers.ceil(float(number))),
    "floor": Function("number", lambda number: gonumbers.floor(float(number))),
    "round": Function("number", lambda number: gonumbers.round_half_away(float(number))),
    "max": _extreme(max),
    "min": _extreme(min),
    "mean": Function("any any...", _mean),
    "median": Function("any any...", _median),
    "bitand": _bits(operator.and_),
    "bitor": _bits(operator.or_),
    "bitxor": _bits(operator.xor),
    "bitnand": _bits(lambda left, right: left & ~right),
    "bitshl": _bits(lambda number, count: number << _shift(count)),
    "bitshr": _bits(lambda number, count: number >> _shift(count)),
    "bitushr": _bits(lambda number, count: number % 2**64 >> _shift(count)),
    "bitnot": Function("int", operator.invert),
    # Times
    "now": Function("zone?", lambda world, *zone: now(world).within(*zone) if zone else now(world), worldly=True),
    "date": Function("string string? string?", _date),
    "duration": Function("string", read_duration),
    "timezone": Function("string", load_zone),
    # Arrays and maps
    "len": Function("any", _len, constant_time=True),
    "first": _end(0),
    "last": _end(-1),
    "get": Function("any any", _get, constant_time=True),
    "take": Function("array int", _take),
    "reverse": Function("array", lambda items: items[::-1]),
    "uniq": Function("array", distinct),
    "concat": Function("array array...", concat),
    "flatten": Function("array", _flatten),
    "sort": Function("array string?", lambda items, order="asc": sort_by(items, order=order)),
    "keys": Function("map", lambda mapping: [key for key, _ in entries(mapping)]),
    "values": Function("map", lambda mapping: [value for _, value in entries(mapping)]),
    "toPairs": Function("map", lambda mapping: [list(pair) for pair in entries(mapping)]),
    "fromPairs": Function("array", _from_pairs),
    # Argo's own
    "asInt": Function("any", _int),
    "asFloat": Function("any", _float),
    "toJson": Function("any", write_json),
    "jsonpath": Function("string string", query),
}
