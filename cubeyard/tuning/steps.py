"""A search as a task: a suspend step whose inputs describe a study, and whose outputs the platform supplies."""

from collections.abc import Mapping
from typing import Any

STUDY_INPUT = "cubeyard-study"
"""The input that makes a suspend step a search. It holds the study, or as much as its other inputs leave out."""
ARGUMENT_INPUT = "argument-"
"""Begins the name of an input that is one of the trial's fixed arguments."""
FAILURE = "cubeyard/failure"
"""Among the values that a search is resumed with: why it fails instead. No output can have this name."""
FAILED = "search failed: "
"""Begins the message of a search that failed so."""
WAITING = ("Searching", "it searches for the best parameters", "`cubeyard study list` shows how far it is.")
"""The reason, cause and next step of its wait."""
OUTPUTS = ("best", "output", "flags", "value", "trial", "run", "study")


def is_search(inputs: Mapping[str, Any] | None) -> bool:
    """Of a suspend step's `inputs`."""
    return any(each.get("name") == STUDY_INPUT for each in (inputs or {}).get("parameters") or ())


def why_failed(message: str) -> tuple[str, str, str]:
    return "SearchFailed", message.removeprefix(FAILED), "Mend that, and run it again."
