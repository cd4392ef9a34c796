"""The study of a search step, from the texts of its inputs: the arguments of the job template `search`."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from cubeyard.tuning.reading import ReadStudy, read_study
from cubeyard.tuning.shaping import space_body, study_body
from cubeyard.tuning.spec import KIND
from cubeyard.tuning.steps import ARGUMENT_INPUT, STUDY_INPUT
from cubeyard.tuning.values import choice_text
from cubeyard.workflow.document import Document
from cubeyard.workflow.problems import FieldPath, InvalidDocumentError, Problem
from cubeyard.workflow.reading import parse_value, read_documents
from cubeyard.workflow.scalars import resolve

_SCRIPT = "trial.py"
_TEXTS: dict[str, FieldPath] = {
    "metric": ("objectives", 0, "metric"),
    "direction": ("objectives", 0, "direction"),
    "sampler": ("sampler", "name"),
    "pruner": ("pruner", "name"),
    "pipeline": ("trial", "pipeline"),
    "image": ("trial", "image"),
    "cpu": ("trial", "resources", "cpu"),
    "memory": ("trial", "resources", "memory"),
    "gpu": ("trial", "resources", "gpu"),
    "code": ("trial", "files", _SCRIPT),
}
_NUMBERS: dict[str, FieldPath] = {
    "goal": ("objectives", 0, "goal"),
    "trials": ("budget", "trials"),
    "seconds": ("budget", "seconds"),
    "failures": ("budget", "failures"),
    "parallelism": ("parallelism",),
    "seed": ("sampler", "seed"),
}
_OTHERS: dict[str, FieldPath] = {
    "space": ("parameters",),
    "command": ("trial", "command"),
    "nni": ("trial", "nni"),
    "arguments": ("trial", "arguments"),
}
_PATHS = {**_TEXTS, **_NUMBERS, **_OTHERS}


def read_step(inputs: Mapping[str, str], name: str) -> ReadStudy:
    """An input that is empty counts as absent. `name` is the study's, unless it has one."""
    body: dict[str, Any] = {"kind": KIND, "name": name, "trial": {}}
    problems: list[Problem] = []
    for field in (STUDY_INPUT, *_PATHS):
        text = inputs.get(field, "")
        try:
            if field == STUDY_INPUT and text.strip() not in ("", "{}"):
                body |= study_body(read_documents(text.encode())[0])
            elif field != STUDY_INPUT and text.strip() and (value := _value(field, text)) is not None:
                _put(body, _PATHS[field], value)
        except InvalidDocumentError as error:
            path = _PATHS.get(field, ())
            problems += (replace(each, message=f"In {field}: {each.message}", path=path) for each in error.problems)
    if problems:
        return ReadStudy(None, problems, "study", body)
    for field in (each for each in inputs if each.startswith(ARGUMENT_INPUT)):
        _put(body, ("trial", "arguments", field.removeprefix(ARGUMENT_INPUT)), inputs[field])
    if isinstance(trial := body.get("trial"), dict):
        _complete(trial, inputs)
    return read_study(Document(body))


def input_at(path: FieldPath) -> str | None:
    """The input that a problem is about."""
    path = ("trial", "arguments") if path[:2] == ("trial", "env") else path
    return next((field for field, its in _PATHS.items() if path and (path[: len(its)] == its)), None)


def _value(field: str, text: str) -> object:
    if field in _TEXTS:
        return text if field == "code" else None if (field, text) == ("pruner", "none") else text.strip()
    if field in _NUMBERS:
        return resolve(text.strip(), "open")
    if field == "space":
        return space_body(read_documents(text.encode())[0])
    value = parse_value(text)
    if field == "arguments" and isinstance(value, dict):
        return {name: choice_text(each) for name, each in value.items()} or None
    return value or None


def _put(body: dict[str, Any], path: FieldPath, value: object) -> None:
    """A part of the wrong shape is left as it is, for the study's check to report."""
    place: Any = body
    for part, following in pairwise(path):
        if isinstance(place, dict):
            place = place.setdefault(part, [{}] if isinstance(following, int) else {})
        elif isinstance(place, list) and place:
            place = place[0]
    if isinstance(place, dict):
        place[path[-1]] = value


def _complete(trial: dict[str, Any], inputs: Mapping[str, str]) -> None:
    if inputs.get("code", "").strip():
        trial.setdefault("command", ["python", _SCRIPT])
    if "command" in trial and "arguments" in trial:
        given = trial.pop("arguments")
        own = trial.setdefault("env", given)
        trial["env"] = own | given if isinstance(own, dict) and isinstance(given, dict) else own
