"""What expr-lang's operators do to values."""

import operator
from collections.abc import Callable, Mapping

from .errors import ExpressionError
from .gofmt import text_of
from .gonumbers import divide, power, remainder, truncate, wrap
from .gostrings import from_bytes, to_bytes
from .gotime import Duration, Named, Time
from .limits import spend, spend_text
from .patterns import Pattern
from .values import Groups, NilList, StringMap, Value, adopt, as_key, describe, equal, is_int, is_nil, is_number

ORDERINGS: dict[str, Callable[[Value, Value], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[Value, Value], Value]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "contains": operator.contains,
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "matches": lambda text, pattern: Pattern(pattern).matches(text),
}


def mismatch(symbol: str, left: Value, right: Value) -> ExpressionError:
    advice = ""
    if {isinstance(left, str), isinstance(right, str)} == {True, False} and (is_number(left) or is_number(right)):
        advice = "; parameters are strings, so convert with `asInt()`, `asFloat()` or `string()`"
    elif isinstance(left, Named) or isinstance(right, Named):
        advice = "; convert a month or a weekday with `int()`"
    return ExpressionError(f"`{symbol}` cannot take {describe(left)} and {describe(right)}{advice}")


def truth(value: Value) -> bool:
    if not isinstance(value, bool):
        raise ExpressionError(f"expected true or false, not {describe(value)}")
    return value


def apply_unary(symbol: str, value: Value) -> Value:
    if symbol == "!":
        return not truth(value)
    if not is_number(value):
        raise ExpressionError(f"`{symbol}` needs a number, not {describe(value)}")
    return value if symbol == "+" else wrap(-value) if is_int(value) else -value


def apply_binary(symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("==", "!="):
        if (isinstance(left, Named) and is_number(right)) or (isinstance(right, Named) and is_number(left)):
            raise mismatch(symbol, left, right)
        return equal(left, right) == (symbol == "==")
    if symbol in ORDERINGS:
        return compare(symbol, left, right)
    if symbol in _ARITHMETIC:
        return arithmetic(symbol, left, right)
    if symbol == "in":
        return _contains(right, left)
    if symbol in _TEXT_TESTS:
        if left is None or right is None:
            return False
        text = from_bytes(left) if symbol == "matches" and isinstance(left, bytes) else left
        if isinstance(text, str) and isinstance(right, str):
            spend_text(len(text))
            return _TEXT_TESTS[symbol](text, right)
    elif symbol == "%":
        if is_int(left) and is_int(right):
            if right == 0:
                raise ExpressionError("division by zero")
            return remainder(left, right)
    elif is_number(left) and is_number(right):
        if symbol == "..":
            spend(truncate(right) - truncate(left))
            return list(range(truncate(left), truncate(right) + 1))
        return (divide if symbol == "/" else power)(float(left), float(right))
    raise mismatch(symbol, left, right)


def compare(symbol: str, left: Value, right: Value) -> bool:
    if isinstance(left, str) and isinstance(right, str):
        spend_text(min(len(left), len(right)))
    elif is_number(left) and is_number(right):
        if not (is_int(left) and is_int(right)):
            left, right = float(left), float(right)
    elif type(left) is not type(right) or not isinstance(left, Time | Duration):
        raise mismatch(symbol, left, right)
    return ORDERINGS[symbol](left, right)


def arithmetic(symbol: str, left: Value, right: Value) -> Value:
    combine = _ARITHMETIC[symbol]
    if is_number(left) and is_number(right):
        result = combine(left, right)
        return wrap(result) if isinstance(result, int) else result
    match symbol, left, right:
        case "+", str(), str():
            spend_text(len(left) + len(right))
            return left + right
        case "+" | "-", Time(), Duration():
            return Time(combine(left.nanoseconds, right.nanoseconds), left.zone)
        case "+", Duration(), Time():
            return right.add(left)
        case "-", Time(), Time():
            return left.since(right)
        case _, Duration(), Duration():
            return Duration(wrap(combine(left.nanoseconds, right.nanoseconds)))
        case ("*", Duration() as duration, factor) | ("*", factor, Duration() as duration) if is_number(factor):
            product = duration.nanoseconds * factor
            return Duration(wrap(product)) if is_int(factor) else product
    raise mismatch(symbol, left, right)


def _contains(collection: Value, item: Value) -> bool:
    if isinstance(collection, list):
        return any(equal(item, adopt(candidate)) for candidate in collection)
    if isinstance(collection, Mapping):
        return as_key(item) in collection
    if collection is None:
        return False
    advice = "; test for a substring with `contains`" if isinstance(collection, str) else ""
    raise ExpressionError(f"`in` needs an array or a map on its right, not {describe(collection)}{advice}")


def member(holder: Value, key: Value) -> Value:
    if isinstance(holder, Mapping):
        missing = "" if isinstance(holder, StringMap) else NilList() if isinstance(holder, Groups) else None
        return adopt(holder.get(as_key(key), missing))
    if is_number(key) and isinstance(holder, list | str | bytes):
        items, index = _indexable(holder), truncate(key)
        if not -len(items) <= index < len(items):
            raise ExpressionError(f"index {index} is out of range: the length is {len(items)}")
        return adopt(items[index])
    advice = ""
    if is_nil(holder):
        advice = "; what comes before it is missing, so check its name or use `?.`"
    elif isinstance(holder, str):
        advice = "; if it holds JSON, read it with `fromJSON()`"
    raise ExpressionError(f"cannot read `{text_of(key)[:80]}` from {describe(holder)}{advice}")


def cut(holder: Value, start: Value, stop: Value) -> Value:
    if not isinstance(holder, list | str | bytes):
        raise ExpressionError(f"cannot slice {describe(holder)}")
    if not (is_number(start) and is_number(stop)):
        raise mismatch(":", start, stop)
    part = _indexable(holder)[truncate(start) : truncate(stop)]
    spend(len(part) // 4 if isinstance(part, list) else 0)
    return from_bytes(part) if isinstance(holder, str) and isinstance(part, bytes) else part


def _indexable(holder: list[Value] | str | bytes) -> list[Value] | bytes:
    if isinstance(holder, list):
        return holder
    spend_text(len(holder))
    return to_bytes(holder) if isinstance(holder, str) else holder
