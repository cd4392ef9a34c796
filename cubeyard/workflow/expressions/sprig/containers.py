"""Sprig's list, dictionary and default functions."""

from collections.abc import Mapping

from ..builtins import concat
from ..errors import ExpressionError
from ..functions import Function
from ..gonumbers import Int64
from ..gotime import Duration, Named
from ..limits import spend
from ..values import NilList, OwnMap, Value, adopt, as_key, copy, describe, distinct, entries, equal, kind
from .numbers import to_int
from .strings import to_string

_GO_KINDS = {
    **{"nil": "invalid", "float": "float64", "array": "slice", "bytes": "slice", "time": "struct"},
    **{"duration": "int64", "month": "int", "weekday": "int", "zone": "ptr", "version": "ptr"},
}


def _empty(value: Value) -> bool:
    return to_int(value) == 0 if isinstance(value, Duration | Named) else not value


def _has(item: Value, items: Value) -> bool:
    if items is not None and not isinstance(items, list):
        raise ExpressionError(f"{describe(items)} is not an array")
    return any(equal(item, other, exact=True) for other in items or [])


def _without(items: list[Value], *unwanted: Value) -> list[Value]:
    return [item for item in items if not any(equal(item, other, exact=True) for other in unwanted)]


def _slice(items: list[Value], start: Value = 0, *stop: Value) -> Value:
    if not items:
        return None
    low, high = to_int(start), to_int(stop[0]) if stop else len(items)
    if not 0 <= low <= high <= len(items):
        raise ExpressionError(f"{low} to {high} is out of range: the length is {len(items)}")
    return items[low:high]


def _chunk(size: int, items: list[Value]) -> list[Value]:
    if size < 1:
        raise ExpressionError(f"the size must be at least 1, not {size}")
    return [items[start : start + size] for start in range(0, len(items), size)]


def _dict(*items: Value) -> OwnMap:
    return OwnMap(zip(map(to_string, items[::2]), (*items[1::2], ""), strict=False))


def _writable(mapping: Mapping[Value, Value]) -> OwnMap:
    return mapping if isinstance(mapping, OwnMap) else OwnMap(entries(mapping))


def _set(mapping: Mapping[Value, Value], key: str, value: Value) -> OwnMap:
    target = _writable(mapping)
    target[as_key(key)] = value
    return target


def _unset(mapping: Mapping[Value, Value], key: str) -> OwnMap:
    target = _writable(mapping)
    target.pop(as_key(key), None)
    return target


def _merge(mapping: Mapping[Value, Value], *sources: Mapping[Value, Value], overwrite: bool = False) -> OwnMap:
    target = _writable(mapping)
    for source in sources:
        for key, value in entries(source):
            present = target.get(key)
            if isinstance(present, Mapping) and isinstance(value, Mapping):
                target[key] = _merge(present, value, overwrite=overwrite)
            elif overwrite or (value is not None and _empty(present)):
                target[key] = value
    return target


def _dig(*arguments: Value) -> Value:
    *keys, fallback, value = arguments
    for key in keys:
        if not isinstance(value, Mapping) or not isinstance(key, str):
            raise ExpressionError(f"cannot look up {describe(key)} in {describe(value)}")
        if key not in value:
            return fallback
        value = adopt(value[key])
    return value


def _omit(mapping: Mapping[Value, Value], *keys: str) -> OwnMap:
    spend(len(keys))
    omitted = set(keys)
    return OwnMap((key, value) for key, value in entries(mapping) if key not in omitted)


def _kind_of(value: Value) -> str:
    return "int64" if isinstance(value, Int64) else _GO_KINDS.get(kind(value), kind(value))


# Each of these also goes by `mustName`: in an expression both forms raise their errors.
_WITH_MUST = {
    "append": Function("array any", lambda items, item: [*items, item]),
    "push": Function("array any", lambda items, item: [*items, item]),
    "prepend": Function("array any", lambda items, item: [item, *items]),
    "first": Function("array", lambda items: items[0] if items else None, constant_time=True),
    "last": Function("array", lambda items: items[-1] if items else None, constant_time=True),
    "rest": Function("array", lambda items: items[1:] if items else NilList()),
    "initial": Function("array", lambda items: items[:-1] if items else NilList()),
    "reverse": Function("array", lambda items: items[::-1]),
    "uniq": Function("array", lambda items: distinct(items, exact=True)),
    "compact": Function("array", lambda items: [item for item in items if not _empty(item)]),
    "without": Function("array any...", _without),
    "has": Function("any any", _has),
    "slice": Function("array any...", _slice),
    "chunk": Function("int array", _chunk),
    "merge": Function("map map...", _merge),
    "mergeOverwrite": Function("map map...", lambda *maps: _merge(*maps, overwrite=True)),
    "deepCopy": Function("any", copy),
}
CONTAINERS = {
    **_WITH_MUST,
    **{f"must{name[0].upper()}{name[1:]}": function for name, function in _WITH_MUST.items()},
    "list": Function("any...", lambda *items: list(items)),
    "tuple": Function("any...", lambda *items: list(items)),
    "concat": Function("array...", concat),
    "dict": Function("any...", _dict),
    "get": Function("map string", lambda mapping, key: adopt(mapping.get(as_key(key), "")), constant_time=True),
    "set": Function("map string any", _set, constant_time=True),
    "unset": Function("map string", _unset, constant_time=True),
    "hasKey": Function("map string", lambda mapping, key: as_key(key) in mapping, constant_time=True),
    "pluck": Function("string map...", lambda key, *maps: [each[key] for each in maps if as_key(key) in each]),
    "keys": Function("map...", lambda *maps: [key for mapping in maps for key, _ in entries(mapping)]),
    "values": Function("map", lambda mapping: [value for _, value in entries(mapping)]),
    "pick": Function("map string...", lambda source, *keys: OwnMap({k: source[k] for k in keys if k in source})),
    "omit": Function("map string...", _omit),
    "dig": Function("string any any any...", _dig),
    "default": Function(
        "any any...", lambda fallback, *given: given[0] if given and not _empty(given[0]) else fallback
    ),
    "empty": Function("any", _empty, constant_time=True),
    "coalesce": Function("any...", lambda *values: next((value for value in values if not _empty(value)), None)),
    "all": Function("any...", lambda *values: not any(map(_empty, values))),
    "any": Function("any...", lambda *values: not all(map(_empty, values))),
    "ternary": Function("any any bool", lambda yes, no, condition: yes if condition else no),
    "kindOf": Function("any", _kind_of),
    "kindIs": Function("string any", lambda name, value: name == _kind_of(value)),
    "deepEqual": Function("any any", lambda left, right: equal(left, right, exact=True)),
}
