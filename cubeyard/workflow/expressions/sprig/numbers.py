"""Sprig's arithmetic. It accepts strings, and takes for 0 whatever it cannot read as a number."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from operator import add, mul, sub

from .. import gonumbers
from ..errors import ExpressionError
from ..functions import Function, World
from ..gofmt import text_of
from ..gonumbers import Int64, parse_float, parse_int, parse_prefixed_int, wrap
from ..gotime import Duration, Named
from ..limits import spend
from ..values import Value


def _numeric(value: Value) -> int | float:
    if isinstance(value, Duration | Named):
        return value.nanoseconds if isinstance(value, Duration) else value.number
    return value if isinstance(value, int | float) else 0


def to_int(value: Value) -> int:
    if not isinstance(value, str):
        return gonumbers.truncate(_numeric(value))
    decimal = re.fullmatch(r"([-+]?[0-9]*+)\.[0-9]*+", value)
    return parse_prefixed_int(decimal[1] if decimal else value) or 0


def _to_float(value: Value) -> float:
    return (parse_float(value) or 0.0) if isinstance(value, str) else float(_numeric(value))


def _integers(signature: str, combine: Callable[[int, int], int]) -> Function:
    def fold(*values: Value) -> int:
        return Int64(reduce(lambda total, number: wrap(combine(total, number)), list(map(to_int, values)) or [0]))

    return Function(signature, fold)


def _divisor(number: int | Fraction) -> Value:
    if number == 0:
        raise ExpressionError("division by zero")
    return number


def _decimal(value: Value) -> Fraction:
    number = _to_float(value)
    if not math.isfinite(number):
        raise ExpressionError(f"{text_of(number)} is not a decimal number")
    return Fraction(repr(number))


def _decimal_fold(combine: Callable[[Fraction, Fraction], Fraction], *values: Value) -> float:
    """Exact decimal arithmetic, in which 0.1 + 0.2 is 0.3."""
    spend(10 * len(values) + len(values) ** 2)
    result = reduce(combine, list(map(_decimal, values)) or [Fraction(0)])
    try:
        return float(result)
    except OverflowError:
        return math.inf if result > 0 else -math.inf


def _decimal_divide(left: Fraction, right: Fraction) -> Fraction:
    """To 16 places, with halves rounded away from zero."""
    scaled: Fraction = left / _divisor(right) * 10**16
    return Fraction(int(scaled + Fraction(1 if scaled > 0 else -1, 2)), 10**16)


def _round(value: Value, places: int, threshold: float = 0.5) -> float:
    scale = gonumbers.power(10.0, places)
    scaled = _to_float(value) * scale
    rounded = gonumbers.ceil(scaled) if math.modf(scaled)[0] >= threshold else gonumbers.floor(scaled)
    return gonumbers.divide(rounded, scale)


def _until(start: int, stop: int, step: int) -> list[int]:
    if step == 0:
        return []
    spend((stop - start) // step)
    return list(range(start, stop, step))


def _sequence(*bounds: int) -> str:
    if not 1 <= len(bounds) <= 3:
        return ""
    start, end = (bounds[0] if len(bounds) > 1 else 1), bounds[-1]
    direction = -1 if end < start else 1
    return " ".join(map(str, _until(start, end + direction, bounds[1] if len(bounds) == 3 else direction)))


def _random_int(world: World, low: int, high: int) -> int:
    if high <= low:
        raise ExpressionError(f"there is no number from {low} up to {high}")
    return world.random.randrange(low, high)


def _octal(value: Value) -> int:
    text = text_of(value)
    return Int64(int(text, 8) if re.fullmatch("[+-]?[0-7]{1,21}", text) else 0)


NUMBERS = {
    "atoi": Function("string", lambda text: parse_int(text) or 0),
    "int": Function("any", to_int),
    "int64": Function("any", lambda value: Int64(to_int(value))),
    "float64": Function("any", _to_float),
    "toDecimal": Function("any", _octal),
    "add": _integers("any...", add),
    "add1": Function("any", lambda value: Int64(wrap(to_int(value) + 1))),
    "sub": _integers("any any", sub),
    "mul": _integers("any any...", mul),
    "div": _integers("any any", lambda left, right: gonumbers.quotient(left, _divisor(right))),
    "mod": _integers("any any", lambda left, right: gonumbers.remainder(left, _divisor(right))),
    "max": _integers("any any...", max),
    "biggest": _integers("any any...", max),
    "min": _integers("any any...", min),
    "addf": Function("any...", lambda *values: _decimal_fold(add, *values)),
    "add1f": Function("any", lambda value: _decimal_fold(add, value, 1)),
    "subf": Function("any any...", lambda *values: _decimal_fold(sub, *values)),
    "mulf": Function("any any...", lambda *values: _decimal_fold(mul, *values)),
    "divf": Function("any any...", lambda *values: _decimal_fold(_decimal_divide, *values)),
    "maxf": Function("any any...", lambda *values: max(map(_to_float, values))),
    "minf": Function("any any...", lambda *values: min(map(_to_float, values))),
    "floor": Function("any", lambda value: gonumbers.floor(_to_float(value))),
    "ceil": Function("any", lambda value: gonumbers.ceil(_to_float(value))),
    "round": Function("any int number?", _round),
    "until": Function("int", lambda count: _until(0, count, -1 if count < 0 else 1)),
    "untilStep": Function("int int int", _until),
    "seq": Function("int...", _sequence),
    "randInt": Function("int int", _random_int, worldly=True),
}
