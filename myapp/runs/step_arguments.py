"""Reads a step's parameters, which are all text. One that is empty counts as not given."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError

Model = TypeVar("Model", bound=BaseModel)


def given_of(parameters: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in parameters.items() if text.strip()}


def required(given: Mapping[str, str], name: str) -> str:
    if name not in given:
        raise InvalidInputError(f"It needs a value for `{name}`.")
    return given[name]


def json_object(given: Mapping[str, str], name: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(given.get(name, "{}")), dict):
            return found
    raise InvalidInputError(f"Its `{name}` must be a JSON object, but is {excerpt(given[name])!r}.")


def listed(given: Mapping[str, str], name: str) -> list[Any]:
    """As in every built-in template, text that is no JSON list is its only item."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(given.get(name, "[]")), list):
            return found
    return [given[name]]


def workspace_path(given: Mapping[str, str], name: str) -> tuple[str, bool]:
    """From the workspace's top folder, and whether that is the private one."""
    path = PurePosixPath(text := required(given, name))
    for top in (SHARED_WORKSPACE, PRIVATE_WORKSPACE):
        if path.is_relative_to(top):
            return "/".join(path.relative_to(top).parts), top == PRIVATE_WORKSPACE
    raise InvalidInputError(
        f"Its {name}, {excerpt(text)!r}, is neither a task's file nor a path below {SHARED_WORKSPACE} or "
        f"{PRIVATE_WORKSPACE}."
    )


def checked(model: type[Model], fields: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        faults = (f"`{'.'.join(map(str, each['loc']))}`: {each['msg']}" for each in error.errors()[:5])
        raise InvalidInputError(f"Its arguments are not valid. {'. '.join(faults)}.") from None
