"""Reads the objects that clients send."""

import json
import secrets
from collections.abc import Mapping

from pydantic import ValidationError

from cubeyard.workflow.document import Document
from cubeyard.workflow.models.kinds import API_VERSION
from cubeyard.workflow.reading import read_documents
from cubeyard.workflow.scalars import unusable_character
from myapp.compat.argo.dialect import Json
from myapp.compat.argo.labels import DERIVED
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, OutdatedError
from myapp.runs.api.submitting import RunOptions

_THE_SERVERS = ("namespace", "uid", "creationTimestamp", "resourceVersion", "generation", "managedFields", "selfLink")
_OPTION_PREFIX = "run.cubeyard/"
_LONGEST_PREFIX = 47  # a CronWorkflow's name may have 52 characters


def read_object(given: Json, kind: str, project: str | None) -> Document:
    """Without what a server adds, so that what was read from one can be sent again."""
    if (given.get("kind") or kind) != kind:
        raise InvalidInputError(f"This route takes a {kind}, not a {excerpt(str(given['kind']))}.")
    metadata = _mapping(given, "metadata")
    if project is not None and (metadata.get("namespace") or project) != project:
        raise InvalidInputError(
            f"The {kind} has the namespace {excerpt(str(metadata['namespace']))!r}, and the address has {project!r}."
        )
    metadata = {key: value for key, value in metadata.items() if key not in _THE_SERVERS and value not in ("", None)}
    if "labels" in metadata:
        metadata["labels"] = {key: value for key, value in _mapping(metadata, "labels").items() if key not in DERIVED}
    body = {**given, "apiVersion": given.get("apiVersion") or API_VERSION, "kind": kind, "metadata": metadata}
    body.pop("status", None)
    return Document(read_documents(json.dumps(body).encode())[0].body)  # for the reader's limits


def named(given: Json) -> Json:
    """For an object that is kept under its name."""
    metadata = _mapping(given, "metadata")
    if metadata.get("name") or not isinstance(prefix := metadata.get("generateName"), str):
        return given
    return {**given, "metadata": {**metadata, "name": prefix[:_LONGEST_PREFIX] + secrets.token_hex(3)[:5]}}


def name_in(given: Json) -> str:
    """For Argo's command line, which leaves the name out of an update's address."""
    if not isinstance(name := _mapping(given, "metadata").get("name"), str) or unusable_character(name):
        raise InvalidInputError("An update needs metadata.name.")
    return name


def check_update(given: Json, present: Json) -> None:
    """`present` is the object as a GET would give it, read under its lock."""
    metadata, kind, name = _mapping(given, "metadata"), present["kind"], present["metadata"]["name"]
    if metadata.get("name") != name:
        raise InvalidInputError(f"The {kind} must have the name in the address, {name!r}. It cannot be renamed.")
    if not metadata.get("resourceVersion"):
        raise InvalidInputError(f"An update needs metadata.resourceVersion. Get the {kind} first, and send its own.")
    if metadata["resourceVersion"] != present["metadata"]["resourceVersion"]:
        raise OutdatedError(f"The {kind} {name!r} has changed since you read it. Get it again, and change that.")


def option_annotations(body: Mapping[str, object]) -> Json:
    """Argo's requests have no field for where to run, so annotations say it."""
    annotations = _mapping(_mapping(body, "metadata"), "annotations")
    return {key: value for key, value in annotations.items() if key.startswith(_OPTION_PREFIX)}


def run_options(body: Mapping[str, object]) -> RunOptions:
    options: Json = {}
    for key, value in option_annotations(body).items():
        if (name := key.removeprefix(_OPTION_PREFIX)) not in ("cluster", "groups", "experiment"):
            known = f"{_OPTION_PREFIX}cluster, groups and experiment"
            raise InvalidInputError(f"The annotation {excerpt(key)!r} means nothing. There are {known}.")
        options[name] = [each.strip() for each in str(value).split(",")] if name == "groups" else str(value)
    try:
        return RunOptions(**options)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidInputError(f"The annotation {_OPTION_PREFIX}{fault['loc'][0]}: {fault['msg']}.") from None


def _mapping(parent: Mapping[str, object], key: str) -> Json:
    if not isinstance(value := parent.get(key) or {}, dict):
        raise InvalidInputError(f"`{key}` must be an object.")
    return value
