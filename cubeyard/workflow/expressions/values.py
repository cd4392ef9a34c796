"""The values of an expression: Python's own where they behave as Go's do, and a few marked kinds."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeAlias, TypeGuard

from .errors import ExpressionError, excerpt
from .gonumbers import shortest, wrap
from .gotime import Duration, Named, Time, Zone
from .limits import spend, spend_text

# The language is dynamically typed: signatures and operators check values as they arrive.
Value: TypeAlias = Any


class OwnMap(dict[Value, Value]):
    """A map that the expression made, so Sprig may change it in place. The environment's maps are never changed."""


class StringMap(OwnMap):
    """Go's `map[string]string`: a missing key reads as the empty string."""


class LooseMap(OwnMap):
    """Go's `map[any]any`, from `groupBy` and `fromPairs`, which has no JSON form."""


class Groups(LooseMap):
    """The result of `groupBy`: a missing key reads as an empty array."""


class NilList(list[Value]):
    """Go's nil slice: empty, equal to nil, and `null` in JSON."""


def is_int(value: Value) -> TypeGuard[int]:
    return isinstance(value, int) and not isinstance(value, bool)


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_nil(value: Value) -> bool:
    return value is None or isinstance(value, NilList)


def adopt(value: Value) -> Value:
    """A value from the environment, as the language holds it."""
    if isinstance(value, datetime):
        return Time.of(value)
    if type(value) is int and value != wrap(value):
        return float(value) if value.bit_length() < 1024 else float("inf") * (1 if value > 0 else -1)
    return list(value) if isinstance(value, tuple) else value


_KINDS: tuple[tuple[type, str], ...] = (
    *((str, "string"), (bool, "bool"), (int, "int"), (float, "float"), (list, "array"), (type(None), "nil")),
    *((Mapping, "map"), (bytes, "bytes"), (Time, "time"), (Duration, "duration"), (Zone, "zone")),
)


def kind(value: Value) -> str:
    for python_type, name in _KINDS:
        if isinstance(value, python_type):
            return name
    return value.kind if isinstance(value, Named) else type(value).__name__.lower()


def describe(value: Value) -> str:
    """A value as a message names it."""
    if isinstance(value, str):
        return f"the string {excerpt(value)}"
    if is_number(value):
        return f"the {kind(value)} {shortest(value) if isinstance(value, float) else value}"
    name = kind(value)
    return name if value is None else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def as_key(value: Value) -> Value:
    if isinstance(value, list | Mapping):
        raise ExpressionError(f"{describe(value)} cannot be a key of a map")
    if isinstance(value, str):
        spend(len(value) // 512)
    return value


def entries(mapping: Mapping[Value, Value]) -> list[tuple[Value, Value]]:
    """Every key and value, sorted by key where Go's order would be random."""
    keys = list(mapping)
    spend(len(keys))
    if all(isinstance(key, str) for key in keys) or all(map(is_number, keys)):
        keys.sort(key=as_key)
    return [(key, adopt(mapping[key])) for key in keys]


def equal(left: Value, right: Value, *, exact: bool = False) -> bool:
    """expr-lang's `==`. With `exact`, Go's deep equality, in which 1 and 1.0 differ."""
    if isinstance(left, str):
        spend_text(len(left) // 16)
        return isinstance(right, str) and left == right
    spend(1)
    if is_number(left) and is_number(right):
        if type(left) is type(right):
            return bool(left == right)
        return not exact and (left == right if is_int(left) and is_int(right) else float(left) == float(right))
    if isinstance(left, list) and isinstance(right, list):
        pairs = zip(left, right, strict=True)
        return len(left) == len(right) and all(equal(adopt(a), adopt(b), exact=exact) for a, b in pairs)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return len(left) == len(right) and all(
            key in right and equal(value, adopt(right[key]), exact=True) for key, value in entries(left)
        )
    return (is_nil(left) and is_nil(right)) or (type(left) is type(right) and bool(left == right))


def distinct(items: list[Value], *, exact: bool = False) -> list[Value]:
    kept: list[Value] = []
    alike: dict[object, list[Value]] = {}
    for item in items:
        bucket = alike.setdefault(item if isinstance(item, str | int | float) else kind(item), [])
        if not any(equal(item, other, exact=exact) for other in bucket):
            bucket.append(item)
            kept.append(item)
    return kept


def copy(value: Value) -> Value:
    """A deep copy with no lazy map in it. It pays for a shared part each time, so its true size is in the budget."""
    spend_text(len(value) if isinstance(value, str | bytes) else 0)
    if isinstance(value, list):
        return type(value)([copy(adopt(item)) for item in value])
    if isinstance(value, Mapping):
        make = type(value) if isinstance(value, OwnMap) else OwnMap
        return make([(copy(key), copy(item)) for key, item in entries(value)])
    return value
