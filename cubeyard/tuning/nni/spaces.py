"""A search space of NNI's as a study's parameters."""

import math
from collections.abc import Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any

from cubeyard.tuning.checking.parameters import LARGEST_FLOAT
from cubeyard.tuning.values import EXACT, choice_text, decimal
from cubeyard.workflow.validation.report import Place, quote

DEFAULT_METRIC = "default"
"""What NNI calls a result that is a plain number."""
_RANGES = ("randint", "uniform", "quniform", "loguniform", "qloguniform")
_NORMALS = ("normal", "qnormal", "lognormal", "qlognormal")
_TYPES = ("choice", *_RANGES, *_NORMALS)
_SIGMAS = 3
_MOST_LISTED = 30
_DEEPEST = 10

_Fields = dict[str, Any]


def is_search_space(value: object) -> bool:
    return isinstance(value, dict) and any(
        isinstance(each, dict) and ("_type" in each or "_value" in each) for each in value.values()
    )


def translated_space(at: Place, space: Mapping[str, Any]) -> tuple[dict[str, _Fields], dict[str, Any] | None]:
    """The parameters, and the space itself if it is nested. One of a nested choice is called `choice/option/name`."""
    parameters: dict[str, _Fields] = {}
    _add(at, space, (), parameters)
    return parameters, None if parameters.keys() <= space.keys() and not _has_options(space) else dict(space)


def _has_options(space: Mapping[str, Any]) -> bool:
    return any(isinstance(each, dict) and _are_options(each.get("_value")) for each in space.values())


def _are_options(values: object) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, dict) and "_name" in v for v in values)


def _add(at: Place, space: Mapping[str, Any], within: tuple[str, ...], parameters: dict[str, _Fields]) -> None:
    for key, entry in space.items():
        name, place = "/".join((*within, key)), at / key
        if within and key == "_name":
            continue
        if not isinstance(entry, dict) or "_type" not in entry or not isinstance(entry.get("_value"), list):
            fix = 'Write it as {"_type": "uniform", "_value": [0, 1]}.'
            place.error(f"{quote(name)} needs a _type, and a _value that is a list.", fix)
        elif name in parameters:
            place.error(f"Two parameters are called {quote(name)}.", "Rename one of the two.")
        elif entry["_type"] not in _TYPES:
            fix = place.suggest(str(entry["_type"]), _TYPES, f"Use one of {', '.join(_TYPES)}.")
            (place / "_type").error(f"{quote(name)} has the unknown type {quote(str(entry['_type']))}.", fix)
        elif entry["_type"] != "choice":
            if fields := _numeric(place / "_value", quote(name), entry["_type"], entry["_value"]):
                parameters[name] = fields
        elif not _are_options(entry["_value"]) and any(map(is_search_space, entry["_value"])):
            place.error(f"{quote(name)} has nested parameters, so each option needs a _name.", "Add the missing ones.")
        elif not _are_options(entry["_value"]):
            if values := _distinct(place / "_value", quote(name), entry["_value"]):
                parameters[name] = {"type": "choice", "values": values}
        elif len(within) >= 2 * _DEEPEST:
            place.error(f"Choices are nested past the limit of {_DEEPEST} levels.", "Flatten them.")
        else:
            names = [choice_text(option["_name"]) for option in entry["_value"]]
            parameters[name] = {"type": "choice", "values": names}
            for index, option in enumerate(entry["_value"]):
                _add(place / "_value" / index, option, (*within, key, names[index]), parameters)


def _distinct(at: Place, name: str, values: list[Any]) -> list[Any]:
    if not values:
        at.error(f"{name} has no values to choose from.", "List at least one.")
    distinct = list({choice_text(value): value for value in values}.values())
    if len(distinct) < len(values):
        at.warning(f"{name} repeats a value, which here is as likely as any other.", "List each once.")
    return distinct


def _numeric(at: Place, name: str, kind: str, numbers: list[Any]) -> _Fields | None:
    wanted = ["mu", "sigma"] if kind in _NORMALS else ["low", "high"]
    wanted += ["q"] * kind.startswith("q")
    if len(numbers) != len(wanted) or not all(type(n) in (int, float) and abs(n) <= LARGEST_FLOAT for n in numbers):
        at.error(f"{name} is a {kind}, which takes {len(wanted)} numbers.", f"Write [{', '.join(wanted)}].")
        return None
    (low, high, *rest), is_log = numbers, "log" in kind
    if rest and rest[0] <= 0:
        at.error(f"The q of {name} is {rest[0]}.", "Make it larger than 0.")
    elif kind in _NORMALS:
        return _normal(at, name, low, high, rest[0] if rest else None, is_log=is_log)
    elif low > high:
        at.error(f"The range of {name} is reversed: {low} is above {high}.", "Swap the two.")
    elif low == high or (kind == "randint" and math.ceil(low) == math.ceil(high)):
        at.error(f"The range of {name}, from {low} to {high}, is empty.", "Widen it, or make it a choice.")
    elif is_log and low <= 0:
        at.error(f"{name} is on a log scale, which cannot reach {low}.", "Keep the range above 0.")
    elif kind == "randint":  # it leaves out its upper end
        return _range("int", math.ceil(low), math.ceil(high) - 1)
    else:
        return _quantized(at, name, low, high, rest[0], is_log=is_log) if rest else _range("float", low, high, is_log)
    return None


def _range(kind: str, low: float, high: float, is_log: bool = False, step: float | None = None) -> _Fields:
    if low == high:
        return {"type": "choice", "values": [low]}
    return (
        {"type": kind, "min": low, "max": high} | ({"step": step} if step else {}) | ({"log": True} if is_log else {})
    )


def _quantized(at: Place, name: str, low: float, high: float, q: float, *, is_log: bool) -> _Fields:
    """NNI rounds to a multiple of q and then clips, so an end that is no multiple may be a value too."""
    step = decimal(q)
    ends = EXACT.divide(decimal(low), step), EXACT.divide(decimal(high), step)
    first, last = int(ends[0].to_integral_value(ROUND_CEILING)), int(ends[1].to_integral_value(ROUND_FLOOR))
    clipped = [float(low)] * (round(ends[0]) < ends[0]) + [float(high)] * (round(ends[1]) > ends[1])
    if clipped and last - first < _MOST_LISTED and not (is_log and last > first):
        multiples = [float(EXACT.multiply(each, step)) for each in range(first, last + 1)]
        return {"type": "choice", "values": sorted({*multiples, *clipped})}
    if clipped:
        message = f"{name} takes only multiples of {q} here, and NNI would also try {' and '.join(map(str, clipped))}."
        at.warning(message, "Make both ends multiples of q.")
    return _range("float", float(EXACT.multiply(first, step)), float(EXACT.multiply(last, step)), is_log, q)


def _normal(at: Place, name: str, mu: float, sigma: float, q: float | None, *, is_log: bool) -> _Fields | None:
    if sigma <= 0:
        at.error(f"The sigma of {name} is {sigma}.", "Make it larger than 0.")
        return None
    low, high = (float(EXACT.fma(side, decimal(sigma), decimal(mu))) for side in (-_SIGMAS, _SIGMAS))
    if is_log and max(-low, high) > math.log(LARGEST_FLOAT):
        at.error(f"{name} reaches beyond what a number can hold.", "Give mu and sigma of its logarithm.")
        return None
    if is_log:
        low, high = math.exp(low), math.exp(high)
    if q:
        places = (max(round(EXACT.divide(decimal(end), decimal(q))), 1 if is_log else -math.inf) for end in (low, high))
        low, high = (float(EXACT.multiply(int(place), decimal(q))) for place in places)
    scale = " on a log scale" if is_log else ""
    message = f"No sampler here draws from a normal distribution, so {name} is searched evenly{scale} from {low:g}"
    at.warning(f"{message} to {high:g}, which is {_SIGMAS} sigmas to each side.", "Give it a range to choose the ends.")
    return _range("float", low, high, is_log, q)
