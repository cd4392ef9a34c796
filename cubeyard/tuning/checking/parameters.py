"""The search space."""

import unicodedata
from collections.abc import Mapping
from typing import Any, cast

from cubeyard.tuning.spec import LARGEST_INTEGER, MAX_CHOICES, MAX_NAME_LENGTH, MAX_PARAMETERS, Parameter
from cubeyard.tuning.values import EXACT, choice_text, count_of, decimal, drawn_text
from cubeyard.workflow.validation.report import Place, quote

LARGEST_FLOAT = 1e300  # so that the width of a range is finite
_RANGE_FIELDS = ("min", "max", "step", "log")


def check_parameters(at: Place, parameters: Mapping[str, dict[str, Any]]) -> dict[str, int | None]:
    """Gives `count_of` each sound one."""
    if not parameters:
        at.error("The study has no parameters to search.", "Add one, such as lr: {type: float, min: 0.001, max: 1}.")
    if len(parameters) > MAX_PARAMETERS:
        at.error(f"The study has {len(parameters)} parameters, and the limit is {MAX_PARAMETERS}.", "Search fewer.")
    counts = {}
    for name, fields in parameters.items():
        if not is_plain_name(name) or "{" in name or "}" in name:
            fix = f"Use 1 to {MAX_NAME_LENGTH} characters on one line, with no braces, and no space at either end."
            (at / name).error(f"{quote(name)} cannot be a parameter's name.", fix)
        if "type" not in fields:
            (at / name).error(f"{quote(name)} has no type.", "Make it a float, an int or a choice.")
            continue
        check = _check_choice if fields.get("type") == "choice" else _check_range
        if check(at / name, quote(name), fields):
            counts[name] = count_of(cast(Parameter, fields))
    return counts


def is_plain_name(name: str, longest: int = MAX_NAME_LENGTH) -> bool:
    has_controls = any(unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp") for each in name[:longest])
    return 0 < len(name) <= longest and name == name.strip() and not has_controls


def _check_choice(at: Place, name: str, fields: dict[str, Any]) -> bool:
    for field in (each for each in _RANGE_FIELDS if each in fields):
        (at / field).error(f"{name} is a choice, so it has no {field}.", "Remove it, or make the type float or int.")
    values = fields.get("values", [])
    if not values:
        (at / "values").error(f"{name} has no values to choose from.", "List at least one.")
    if len(values) > MAX_CHOICES:
        (at / "values").error(f"{name} has more than the limit of {MAX_CHOICES:,} values.", "Use a range.")
    seen = set()
    for index, text in enumerate(map(choice_text, values)):
        if text in seen:
            (at / "values" / index).error(f"{name} has the value {quote(text)} twice.", "Remove one of the two.")
        seen.add(text)
    return bool(values)


def _check_range(at: Place, name: str, fields: dict[str, Any]) -> bool:
    if "values" in fields:
        (at / "values").error(f"{name} is a range, so it has no values.", "Remove them, or make the type choice.")
    is_usable = [_check_number(at / field, name, fields, field) for field in ("min", "max", "step")]
    if not all(is_usable):
        return False
    low, high, step = fields["min"], fields["max"], fields.get("step")
    faults = []
    if low > high:
        faults.append(("min", f"The range of {name} is reversed: {low} is above {high}.", "Swap min and max."))
    elif low == high:
        fix = "Widen it, or make it a choice with one value."
        faults.append(("max", f"The range of {name} is empty: it begins and ends at {low}.", fix))
    if fields.get("log") and min(low, high) <= 0:
        message = f"{name} is on a log scale, which cannot reach {min(low, high)}."
        faults.append(("min", message, "Keep the range above 0, or use a linear scale."))
    width = EXACT.subtract(decimal(high), decimal(low))
    if step is not None and step <= 0:
        faults.append(("step", f"The step of {name} is {step}.", "Make it larger than 0, or remove it."))
    elif step is not None and 0 < width < decimal(step):
        faults.append(("step", f"The step of {name}, {step}, is wider than its range.", "Make it smaller."))
    elif step is not None and EXACT.divide(width, decimal(step)) > LARGEST_INTEGER:
        faults.append(("step", f"The step of {name}, {step}, is too fine for its range.", "Remove it."))
    for field, message, fix in faults:
        (at / field).error(message, fix)
    if not faults and step and EXACT.remainder(width, decimal(step)):
        last = drawn_text(cast(Parameter, fields), high)
        message = f"{name} never takes the value {high}: in steps of {step}, its last is {last}."
        (at / "max").warning(message, "Choose a step that divides the range.")
    return not faults


def _check_number(at: Place, name: str, fields: dict[str, Any], field: str) -> bool:
    if (number := fields.get(field)) is None:
        if field != "step":
            at.error(f"{name} has no {field}.", f"Add {field}: to it.")
        return field == "step"
    largest = LARGEST_INTEGER if fields["type"] == "int" else LARGEST_FLOAT
    if abs(number) > largest:
        at.error(f"The {field} of {name} is beyond ±{largest}.", "Narrow the range, or list the values as a choice.")
        return False
    if fields["type"] == "int" and number != int(number):
        at.error(f"{name} is an int, but its {field} is {number}.", "Give a whole number, or make the type float.")
        return False
    fields[field] = int(number) if fields["type"] == "int" else number
    return True
