"""From a document as it was written to one whose every field has its type."""

from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from cubeyard.tuning.spec import Parameter, StudySpec
from cubeyard.workflow.document import Document
from cubeyard.workflow.reading import typed
from cubeyard.workflow.reading.tree import Unquoted
from cubeyard.workflow.scalars import number_text, resolve
from cubeyard.workflow.shapes import ListOf, MapOf, Shape, Struct, field_shape, shape_of_kind, shape_of_model
from cubeyard.workflow.validation.report import Origin, Place
from cubeyard.workflow.validation.structure import checked_shape


def study_body(document: Document) -> dict[str, Any]:
    """Reads unquoted scalars again, as their fields ask: `3.10` in a command is not the number 3.1."""
    if document.source is None:
        return {name: dict(each) if isinstance(each, dict) else each for name, each in document.body.items()}
    source = document.source
    body: dict[str, Any] = typed(source, shape_of_model(StudySpec))
    if isinstance(trial := source.get("trial"), dict):
        if "workflow" in trial:
            body["trial"]["workflow"] = typed(trial["workflow"], shape_of_kind("Workflow"))
        if isinstance(trial.get("library"), list):
            body["trial"]["library"] = typed(trial["library"], ListOf(shape_of_kind("WorkflowTemplate")))
    if isinstance(parameters := source.get("parameters"), dict):
        body["parameters"] = _space(parameters, is_json=document.is_json)
    return body


def space_body(document: Document) -> dict[str, Any]:
    """Of a document that is only a study's parameters."""
    return _space(document.source or document.body, is_json=document.is_json)


def sound_body(origin: Origin, model: type) -> dict[str, Any]:
    """Reports each fault of shape, and gives the rest: without nulls, and with each `Text` as text."""
    shape = shape_of_model(model)
    body: dict[str, Any] = _tidied(checked_shape(origin, shape), shape, Place(origin))
    written: Any = origin.document.body
    for path in sorted(origin.dropped, key=str):
        with suppress(LookupError, TypeError):
            if reduce(getitem, path, written) == "":  # Argo takes an empty choice for an absent one
                at = Place(Origin(origin.report, origin.document), path)
                at.error(f"{at} is empty.", "Give it a value.")
    return body


def _space(written: dict[str, Any], *, is_json: bool) -> dict[str, Any]:
    parameters: dict[str, Any] = typed(written, MapOf(shape_of_model(Parameter)))
    for name, fields in written.items():
        if isinstance(fields, dict) and isinstance(fields.get("values"), list) and not is_json:
            parameters[name]["values"] = list(map(_choice, fields["values"]))
    return parameters


def _choice(written: object) -> object:
    """A number, unless that would lose how it is spelled, as with the version 3.10 or the code 007."""
    value = typed(written, "open")
    if not isinstance(written, Unquoted) or type(value) not in (int, float):
        return value
    has_exponent = isinstance(value, float) and "e" in written.lower()
    return value if has_exponent or written in (repr(value), number_text(value)) else resolve(str(written), "item")


def _tidied(value: Any, shape: Shape, at: Place) -> Any:
    if shape == "item":
        return _text(value, at)
    if shape == "quantity":
        return str(value)
    if isinstance(shape, ListOf) and isinstance(value, list):
        return [_tidied(entry, shape.entry, at / index) for index, entry in enumerate(value)]
    if isinstance(shape, Struct | MapOf) and isinstance(value, dict) and shape != MapOf("open"):
        kept = {key: child for key, child in value.items() if child is not None or shape == MapOf("item")}
        return {key: _tidied(child, field_shape(shape, key), at / key) for key, child in kept.items()}
    return value


def _text(value: object, at: Place) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return number_text(value)
    if not isinstance(value, str):
        at.error(f"{at} must be text.", "Put it in quotes.")
        return ""
    return value
