"""Reads `::trial::` lines. What does not fit their form is passed over, since a log may hold anything."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

from cubeyard.tuning.spec import MAX_NAME_LENGTH, MAX_OBJECTIVES, MAX_PARAMETERS, MAX_TRIALS, Objective
from cubeyard.tuning.values import choice_text
from myapp.runs.unpacking import storable
from myapp.tuning.models import TRIAL_KEY_LENGTH, TrialState

LONGEST_LINE = 64 * 1024
LINE = re.compile(rb"^::trial:: (\{.{0,%d})$" % LONGEST_LINE, re.MULTILINE)
_LONGEST_TEXT = 1000
_LARGEST_STEP = 2**31 - 1


@dataclass(frozen=True)
class Heading:
    name: str
    objectives: list[Objective]
    trials: int | None


@dataclass(frozen=True)
class News:
    """Of one trial."""

    key: str
    state: TrialState | None
    parameters: dict[str, str]
    step: int | None
    metrics: dict[str, float]
    cause: str | None


def read_lines(data: bytes) -> Iterator[Heading | News]:
    for line in LINE.findall(data):
        try:
            fields = json.loads(line.decode(errors="replace"))
            if isinstance(fields.get("study"), dict):
                yield _heading(fields["study"])
            elif type(fields.get("id")) in (str, int) and fields["id"] != "":
                yield _news(fields)
        except (ValueError, RecursionError):
            continue


def _heading(fields: dict[str, Any]) -> Heading:
    listed = fields["objectives"] if isinstance(fields.get("objectives"), list) else []
    directions = {
        _name(each["metric"]): each["direction"]
        for each in map(_mapping, listed)
        if isinstance(each.get("metric"), str) and each["metric"] and each.get("direction") in ("minimize", "maximize")
    }
    objectives = [Objective(metric=metric, direction=direction) for metric, direction in directions.items()]
    return Heading(_text(fields.get("name")), objectives[:MAX_OBJECTIVES], _whole(fields.get("trials"), MAX_TRIALS))


def _news(fields: dict[str, Any]) -> News:
    parameters = list(_mapping(fields.get("parameters")).items())[:MAX_PARAMETERS]
    metrics = _mapping(fields.get("metrics")).items()
    return News(
        key=storable(str(fields["id"])[:TRIAL_KEY_LENGTH]),
        state=fields["state"] if fields.get("state") in get_args(TrialState) else None,
        parameters={_name(name): _text(choice_text(value)) for name, value in parameters},
        step=_whole(fields.get("step"), _LARGEST_STEP),
        metrics={_name(name): float(str(value)) for name, value in metrics if name and type(value) in (int, float)},
        cause=_text(fields.get("cause")) or None,
    )


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _whole(value: object, most: int) -> int | None:
    return value if type(value) is int and 0 <= value <= most else None


def _name(text: str) -> str:
    return storable(text[:MAX_NAME_LENGTH])


def _text(value: object) -> str:
    return storable(value[:_LONGEST_TEXT]) if isinstance(value, str) else ""
