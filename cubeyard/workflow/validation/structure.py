"""Unknown fields, missing fields and values of the wrong type."""

import math
from typing import Any

from cubeyard.workflow.limits import MAX_DEPTH
from cubeyard.workflow.normalizing import normalized
from cubeyard.workflow.problems import FieldPath
from cubeyard.workflow.quantities import parse_quantity
from cubeyard.workflow.scalars import unusable_character
from cubeyard.workflow.shapes import Choice, ListOf, MapOf, Shape, Struct, entry_shape, field_shape, shape_of_kind
from cubeyard.workflow.validation.report import Origin, Place, quote

_LEAVES: dict[Shape, tuple[tuple[type, ...], str]] = {
    "str": ((str,), "text"),
    "int": ((int,), "a whole number"),
    "float": ((int, float), "a number"),
    "bool": ((bool,), "true or false"),
    "int-or-string": ((int, str), "a whole number or text"),
    "quantity": ((int, float, str), "a quantity"),
}
_JSON_SCALARS = (str, int, float, bool)


def checked_body(origin: Origin) -> dict[str, Any]:
    """Reports each fault of shape. Returns the body normalized and without those faults, so other checks can go on."""
    return normalized(checked_shape(origin, shape_of_kind(origin.document.kind)))


def checked_shape(origin: Origin, shape: Shape) -> dict[str, Any]:
    checker = _Checker(origin)
    body: dict[str, Any] = checker.check(origin.document.body, shape, ())
    origin.dropped |= checker.dropped
    origin.incomplete |= {path[:-1] for path in checker.dropped if path and isinstance(path[-1], str)}
    return body


class _Checker:
    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self.dropped: set[FieldPath] = set()

    def check(self, value: object, shape: Shape, path: FieldPath) -> Any:
        """The sound part of `value`, or None."""
        if value is None:
            return None
        if isinstance(value, dict | list):
            return self._check_collection(value, shape, path)
        if isinstance(shape, Struct | ListOf | MapOf):
            return self._mismatch(value, shape, path)
        if fault := _scalar_fault(value):
            return self._refuse(path, f"holds {fault}.", "Give plain JSON data.")
        if isinstance(shape, Choice):
            return self._check_choice(value, shape, path)
        if shape in _LEAVES and type(value) not in _LEAVES[shape][0]:
            return self._mismatch(value, shape, path)
        if shape == "quantity":
            try:
                parse_quantity(str(value))
            except ValueError:
                tagged = "{{" in str(value)
                fix = "To set it from a parameter, use podSpecPatch." if tagged else "Write it like 2, 500m or 4Gi."
                return self._refuse(path, f"must be a quantity, but it is {_described(value)}.", fix)
        return value

    def _check_collection(self, value: dict[Any, Any] | list[Any], shape: Shape, path: FieldPath) -> Any:
        if len(path) >= MAX_DEPTH:
            return self._refuse(path, f"is nested past the limit of {MAX_DEPTH} levels.", "Flatten it.")
        if shape in _LEAVES or isinstance(
            shape, (Choice, ListOf) if isinstance(value, dict) else (Choice, Struct, MapOf)
        ):
            return self._mismatch(value, shape, path)
        if shape == "any-string":
            at = Place(self._origin, path)
            message = f"{at} is {_described(value)}. It is passed on as JSON, but Argo itself reads it as empty."
            at.warning(message, "Write it as JSON text in quotes.")
        if isinstance(value, list):
            inner = entry_shape(shape)
            return [self._check_entry(entry, inner, (*path, index)) for index, entry in enumerate(value)]
        if not all(isinstance(key, str) and not unusable_character(key) for key in value):
            return self._refuse(path, "has a key that is not plain text.", "Give plain JSON data.")
        if isinstance(shape, Struct):
            return self._check_struct(value, shape, path)
        return {key: self.check(child, field_shape(shape, key), (*path, key)) for key, child in value.items()}

    def _check_entry(self, entry: object, shape: Shape, path: FieldPath) -> Any:
        if entry is None and isinstance(shape, Struct):
            entry = {}
        sound = self.check(entry, shape, path)
        return _blank(shape) if sound is None else sound

    def _check_struct(self, value: dict[str, Any], shape: Struct, path: FieldPath) -> dict[str, Any]:
        sound = {}
        meant = set()
        for key, child in value.items():
            if key in shape.fields:
                inner = shape.fields[key]
                sound[key] = self.check(child, inner, (*path, key))
                if isinstance(inner, MapOf) and isinstance(inner.entry, Struct) and sound[key]:
                    sound[key] = {name: entry or _blank(inner.entry) for name, entry in sound[key].items()}
            else:
                meant.add(self._unknown_field(key, shape, path))
        # templateDefaults holds parts of a template, which the template completes.
        is_partial = path[-2:-1] == ("templateDefaults",)
        for name in shape.required:
            if sound.get(name) is None and not is_partial:
                if value.get(name) is None and name not in meant:
                    at = Place(self._origin, path)
                    at.error(f"{_capitalized(at)} has no {name}.", f"Add {name}: to it.")
                self.dropped.add((*path, name))
                sound[name] = _blank(shape.fields[name])
        return sound

    def _unknown_field(self, key: str, shape: Struct, path: FieldPath) -> str | None:
        at = Place(self._origin, path)
        homes = [name for name, inner in shape.fields.items() if isinstance(inner, Struct) and key in inner.fields]
        nearest = self._origin.report.nearest(key, shape.fields)
        if homes and not (nearest and nearest.lower().rstrip("s") == key.lower().rstrip("s")):
            fix = f"Move it under {' or '.join(homes)}."
        else:
            fix = f"Did you mean {nearest!r}?" if nearest else "Remove it, or check its indentation."
        (at / key).error(f"{quote(key)} is not a field of {at}.", fix)
        self.dropped.add((*path, key))
        return nearest

    def _check_choice(self, value: object, shape: Choice, path: FieldPath) -> object:
        if value == "" or value in shape.options:
            return value or None
        options = ", ".join(shape.options)
        fix = Place(self._origin).suggest(str(value), shape.options, "Choose one of them.")
        self._refuse(path, f"is {_described(value)}, which is none of {options}.", fix)
        return None

    def _mismatch(self, value: object, shape: Shape, path: FieldPath) -> None:
        if isinstance(shape, ListOf):
            expected, fix = "a list", "Start each entry with '- '."
            if isinstance(path[-1], int):
                fix = "Each group of steps is a list: start its first step with '- - '."
        elif isinstance(shape, Struct | MapOf):
            expected, fix = "a mapping", "Write it as 'key: value' pairs, or {} if it has none."
            if isinstance(shape, Struct) and isinstance(value, str) and "name" in shape.fields and value.isalnum():
                fix = f"Write it as {{name: {value[:80]}}}."
        else:
            types, expected = _LEAVES.get(shape, _LEAVES["str"])
            if str in types:
                fix = "Put it in quotes."
            elif isinstance(value, str) and "{{" in value:
                fix = "This field cannot hold a tag: give the value itself."
            else:
                fix = f"Give {expected}, without quotes."
        self._refuse(path, f"must be {expected}, but it is {_described(value)}.", fix)

    def _refuse(self, path: FieldPath, predicate: str, fix: str) -> None:
        at = Place(self._origin, path)
        at.error(f"{_capitalized(at)} {predicate}", fix)
        self.dropped.add(path)


def _scalar_fault(value: object) -> str:
    if isinstance(value, str):
        return unusable_character(value)
    if isinstance(value, float) and not math.isfinite(value):
        return f"the number {value}"
    return "" if isinstance(value, _JSON_SCALARS) else f"a Python {type(value).__name__}"


def _blank(shape: Shape) -> Any:
    """Stands in for a missing value, so that later checks may rely on required fields."""
    if isinstance(shape, Struct):
        return {name: _blank(shape.fields[name]) for name in shape.required}
    if isinstance(shape, ListOf):
        return []
    return "" if shape == "str" else None


def _described(value: object) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, bool):
        return f"the boolean {str(value).lower()}"
    return quote(value) if isinstance(value, str) else f"the number {value}"


def _capitalized(at: Place) -> str:
    return str(at) if at.path else "The document"
