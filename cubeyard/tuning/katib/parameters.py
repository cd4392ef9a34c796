"""An Experiment's search space."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from cubeyard.tuning.places import Places
from cubeyard.workflow.validation.report import Place, quote

_NOT_FOR_ARGO = re.compile(r"[^-a-zA-Z0-9_]")


def translated_parameters(
    at: Place, listed: Sequence[Mapping[str, Any]], places: Places
) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    """The sound ones, and by Katib's name of each, the study's."""
    parameters, names = {}, dict[str, str]()
    taken = {each.get("name") for each in listed}
    for index, each in enumerate(listed):
        place, name = at / index, each.get("name")
        if not name:
            (place / "name").error("A parameter's name is empty.", "Give it one.")
            continue
        if name in names:
            (place / "name").error(f"Two parameters are called {quote(name)}.", "Rename one of the two.")
            continue
        own = _NOT_FOR_ARGO.sub("_", name)
        while own != name and own in taken:
            own += "_"
        if own != name:
            message = f"{quote(name)} is called {quote(own)} here, since it becomes a Workflow's parameter."
            (place / "name").warning(message, "Use ASCII letters, digits, - and _.")
        taken.add(own)
        names[name], space = own, place / "feasibleSpace"
        places["parameters", own], places["parameters", own, "values"] = space.path, (space / "list").path
        if fields := _fields(space, quote(name), each.get("parameterType"), each.get("feasibleSpace", {})):
            parameters[own] = fields
    return parameters, names


def _fields(at: Place, name: str, kind: str | None, space: Mapping[str, Any]) -> dict[str, Any] | None:
    if kind is None:
        return None
    is_listed = kind in ("discrete", "categorical")
    for field in (each for each in space if (each == "list") != is_listed and each != "distribution"):
        (at / field).error(f"{name} is of the type {kind}, which has no {field}.", "Remove it, or change the type.")
    if is_listed:
        return {"type": "choice", "values": space.get("list", [])}
    numbers = {field: _number(at / field, name, space[field]) for field in ("min", "max", "step") if space.get(field)}
    if None in numbers.values():
        return None
    if "min" in numbers and numbers["min"] == numbers.get("max"):
        return {"type": "choice", "values": [numbers["min"]]}
    distribution = space.get("distribution", "uniform")
    if distribution in ("normal", "logNormal"):
        message = (
            f"No sampler here draws from a {distribution} distribution, so {name} is searched evenly in its range."
        )
        (at / "distribution").warning(message, "Narrow the range to stay near its middle.")
    scale = {"log": True} if distribution.startswith("log") else {}
    return {"type": "int" if kind == "int" else "float", **numbers, **scale}


def _number(at: Place, name: str, text: str) -> float | None:
    for kind in (int, float):
        try:
            if math.isfinite(number := kind(text)):
                return number
        except (ValueError, OverflowError):
            continue
    at.error(f"The {at.path[-1]} of {name} is {quote(text)}, which is not a number.", 'Write it like "0.01".')
    return None
