"""What a subject's `steps.py` is written with: job templates whose task is an operation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from cubeyard.workflow.duties import Duty
from myapp.accounts.actors import Actor
from myapp.data.operations.work import Kind
from myapp.home import Installation
from myapp.projects.models import Project
from myapp.runs.models import Run, RunNode


@dataclass(frozen=True)
class Step:
    session: Session
    """A write, with the run locked: do nothing slow in it."""
    installation: Installation
    actor: Actor
    """Whoever started the run."""
    project: Project
    run: Run
    node: RunNode
    given: Mapping[str, str]
    """Its parameters that are not empty. `myapp.runs.step_arguments` reads them."""


@dataclass(frozen=True)
class Order:
    kind: Kind
    arguments: Mapping[str, Any]
    title: str
    target: str | None = None


@dataclass(frozen=True)
class Outcome:
    outputs: Mapping[str, str]
    message: str
    """Goes on from the task's name, as "published churn@3"."""


Begin = Callable[[Step], Order]
End = Callable[[Mapping[str, Any]], Outcome]
BRIDGES: dict[Duty, tuple[Begin, End]] = {}


def operation_step(duty: Duty, *, end: End) -> Callable[[Begin], Begin]:
    """The function is called once for a step, and may raise a RefusedError. `end` takes the operation's result."""

    def register(begin: Begin) -> Begin:
        BRIDGES[duty] = begin, end
        return begin

    return register
