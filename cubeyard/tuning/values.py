"""A parameter's value, as a sampler draws it, as a trial is given it, and as JSON."""

import json
from collections.abc import Mapping
from decimal import ROUND_HALF_EVEN, Context, Decimal
from typing import Any

from cubeyard.tuning.spec import Parameter, StudySpec

EXACT = Context(prec=700, rounding=ROUND_HALF_EVEN)  # spans the exponents of any two floats


def choice_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def choice_texts(parameter: Parameter) -> list[str]:
    return [choice_text(value) for value in parameter["values"]]


def drawn_text(parameter: Parameter, drawn: float | str) -> str:
    """What a trial is given. A number lands on the nearest step, so 0.1 + 0.2 is `0.3`."""
    if isinstance(drawn, str):
        return drawn
    if (count := count_of(parameter)) is None:
        return repr(float(drawn))
    place = EXACT.divide(EXACT.subtract(decimal(drawn), decimal(parameter["min"])), _step(parameter))
    return _text_at(parameter, min(max(round(place), 0), count - 1))


def count_of(parameter: Parameter) -> int | None:
    """How many values it has. None for a continuous range."""
    if parameter["type"] == "choice":
        return len(parameter["values"])
    if parameter["type"] == "float" and "step" not in parameter:
        return None
    width = EXACT.subtract(decimal(parameter["max"]), decimal(parameter["min"]))
    return int(EXACT.divide_int(width, _step(parameter))) + 1


def grid_texts(parameter: Parameter) -> list[str]:
    """All its values, in order."""
    if parameter["type"] == "choice":
        return choice_texts(parameter)
    return [_text_at(parameter, place) for place in range(count_of(parameter) or 0)]


def typed_value(parameter: Parameter, text: str) -> Any:
    if parameter["type"] == "choice":
        return next((value for value in parameter["values"] if choice_text(value) == text), text)
    return int(text) if parameter["type"] == "int" else float(text)


def typed_values(spec: StudySpec, texts: Mapping[str, str]) -> dict[str, Any]:
    """A trial's parameters, each with its JSON type."""
    known = spec["parameters"]
    return {name: typed_value(known[name], text) if name in known else text for name, text in texts.items()}


def decimal(number: float) -> Decimal:
    """The number as it was written, where Decimal(0.1) has 55 digits."""
    return Decimal(str(number))


def _step(parameter: Parameter) -> Decimal:
    return decimal(parameter.get("step", 1))


def _text_at(parameter: Parameter, place: int) -> str:
    value = EXACT.fma(place, _step(parameter), decimal(parameter["min"]))
    return str(int(value)) if parameter["type"] == "int" else repr(float(value))
