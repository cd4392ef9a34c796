"""A cell as JSON."""

import math
from datetime import date, time
from decimal import Decimal

from pydantic import JsonValue


def json_value(value: object) -> JsonValue:
    """What a JSON number would round or cannot hold is text: a long decimal, NaN and the infinities."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(Decimal(value))
    if isinstance(value, Decimal):
        if value.is_finite() and value.as_tuple().exponent == 0:
            return int(value)
        return float(value) if value.is_finite() and Decimal(repr(float(value))) == value else f"{value:f}"
    if isinstance(value, date | time):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, bytes | bytearray | memoryview):
        return f"\\x{value.hex()}"
    if isinstance(value, dict):
        return {str(key): json_value(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [json_value(each) for each in value]
    return str(value)
