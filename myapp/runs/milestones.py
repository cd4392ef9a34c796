"""Lets other subjects act on a run's start, end and retry in the same transaction, though `runs` knows none of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Literal, get_args

from sqlalchemy.orm import Session

from myapp.engine.state import Node, NodeType
from myapp.subjects import subject_modules

Step = Literal["started", "ended", "retried"]
STEPS: dict[str, Step] = {step: step for step in get_args(Step)}
"""By the type of the timeline's entry."""


@dataclass(frozen=True, slots=True)
class Milestone:
    run_id: int
    attempt: int
    step: Step
    at: datetime


def announce(session: Session, milestone: Milestone) -> None:
    """Calls `react` of each subject's `reactions.py`. The run's row is written, but a loaded one may be stale."""
    for react in _reactions("react"):
        react(session, milestone)


def announce_tasks(session: Session, run_id: int, changed: Iterable[Node]) -> None:
    """Calls `react_to_task` for each suspend step and gang. Other tasks are too many, and nobody asks for them."""
    for node in changed:
        if node.gang or node.type is NodeType.SUSPEND:
            for react in _reactions("react_to_task"):
                react(session, run_id, node)


@cache
def _reactions(name: str) -> list[Callable[..., None]]:
    return [getattr(module, name) for module in subject_modules("reactions") if hasattr(module, name)]
