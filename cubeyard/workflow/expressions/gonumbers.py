"""Go's numbers: 64-bit integers that wrap, floats that never raise, and their spellings."""

import math
import re

MIN_INT = -(2**63)
MAX_INT = 2**63 - 1

_DECIMAL = re.compile(r"([+-]?)0*([0-9]{1,19})")
_PREFIXED = re.compile(r"[+-]?(0[xXoObB])?[0-9a-fA-F_]{1,80}")
_FLOAT = re.compile(r"[+-]?(?:[0-9]++(?:_[0-9]++)*+\.?|(?=\.[0-9])\.)(?:[0-9]++(?:_[0-9]++)*+)?(?:[eE][+-]?[0-9]+)?")
_HEX_FLOAT = re.compile(r"[+-]?0[xX](?=\.?[0-9a-fA-F])[0-9a-fA-F]*+\.?[0-9a-fA-F]*+[pP][+-]?[0-9]{1,3}")
_NOT_FINITE = re.compile(r"[+-]?inf(?:inity)?|nan", re.IGNORECASE | re.ASCII)


class Int64(int):
    """What Sprig's arithmetic returns. A few Sprig functions treat it differently from a plain `int`."""


def wrap(number: int) -> int:
    return (number - MIN_INT) % 2**64 + MIN_INT


def truncate(number: float) -> int:
    """Go's `int(x)`, with the result that amd64 gives out of range."""
    return int(number) if MIN_INT <= number <= MAX_INT else MIN_INT


def quotient(left: int, right: int) -> int:
    magnitude = abs(left) // abs(right)
    return magnitude if (left < 0) == (right < 0) else -magnitude


def remainder(left: int, right: int) -> int:
    return left - right * quotient(left, right)


def divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def power(base: float, exponent: float) -> float:
    """By repeated squaring, as in Go: C's `pow` often differs in the last digit, which shows in rendered text."""
    try:
        accurate = math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf
    if not 1e-300 < abs(accurate) < 1e300 or not abs(exponent) < 2**31 or abs(base) == 1 or exponent == 0:
        return accurate
    if abs(exponent) == 0.5:
        return math.sqrt(base) if exponent > 0 else 1 / math.sqrt(base)
    whole = math.ceil(abs(exponent) - 0.5)
    result = math.exp((abs(exponent) - whole) * math.log(abs(base)))
    for bit in reversed(f"{whole:b}"):
        result, base = result * base if bit == "1" else result, base * base
    return divide(1, result) if exponent < 0 else result


def floor(number: float) -> float:
    return math.copysign(math.floor(number), number) if math.isfinite(number) else number


def ceil(number: float) -> float:
    return -floor(-number)


def round_half_away(number: float) -> float:
    whole = floor(abs(number))
    return math.copysign(whole + (abs(number) - whole >= 0.5), number)


def parse_int(text: str) -> int | None:
    match = _DECIMAL.fullmatch(text)
    return _in_range(int(match[1] + match[2])) if match else None


def parse_prefixed_int(text: str) -> int | None:
    """An integer as Go source spells it: `0x1f`, `0b11`, `1_000`, and `010` for eight."""
    match = _PREFIXED.fullmatch(text)
    if not match:
        return None
    try:
        return _in_range(int(text, 8 if not match[1] and text.lstrip("+-").startswith("0") else 0))
    except ValueError:
        return None


def _in_range(number: int) -> int | None:
    return number if MIN_INT <= number <= MAX_INT else None


def parse_float(text: str) -> float | None:
    if _NOT_FINITE.fullmatch(text):
        return float(text)
    try:
        if _FLOAT.fullmatch(text):
            return None if math.isinf(number := float(text)) else number
        return float.fromhex(text) if _HEX_FLOAT.fullmatch(text) else None
    except (ValueError, OverflowError):
        return None


def shortest(number: float, plain: range = range(-4, 6)) -> str:
    """The fewest digits that read back as `number`, with an exponent unless its power of ten lies in `plain`."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "+Inf" if number > 0 else "-Inf"
    sign = "-" if math.copysign(1, number) < 0 else ""
    if number == 0:
        return sign + "0"
    mantissa, _, shift = repr(abs(number)).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    exponent = int(shift or 0) + len(digits) - len(fraction) - 1
    digits = digits.rstrip("0")
    if exponent not in plain:
        return f"{sign}{digits[0]}.{digits[1:]}".rstrip(".") + f"e{exponent:+03d}"
    if exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{digits}"
    return f"{sign}{digits[: exponent + 1].ljust(exponent + 1, '0')}.{digits[exponent + 1 :]}".rstrip(".")
