"""Which nodes a user means by a task's name."""

import re

from sqlalchemy import ColumnElement, Select, func, or_, select
from sqlalchemy.orm import Session

from myapp.errors import InvalidInputError
from myapp.runs.models import Run, RunNode
from myapp.runs.queries import find_nodes

_NEXT_PART = re.compile(r"[.(\[]|\Z")


def is_called(task: str) -> ColumnElement[bool]:
    """By id, name, label or display name. A loop's name stands for its items too."""
    short = (RunNode.label, RunNode.display_name)
    return or_(
        *(column == task for column in (RunNode.node_id, RunNode.name, *short)),
        *(func.substr(column, 1, len(task) + 1) == f"{task}(" for column in short),  # LIKE would ignore case
    )


def made_in(attempt: int | None) -> ColumnElement[bool]:
    """The nodes of one attempt, or the present ones."""
    return RunNode.replaced.is_(False) if attempt is None else RunNode.attempt == attempt


def select_nodes(run: Run, task: str | None, attempt: int | None, *, include_replaced: bool = False) -> Select[RunNode]:
    nodes = select(RunNode).filter_by(run_id=run.id)
    if attempt or not include_replaced:
        nodes = nodes.where(made_in(attempt))
    return nodes if task is None else nodes.where(is_called(task))


def require_node(session: Session, run: Run, reference: str, attempt: int | None) -> RunNode:
    first, *others = find_nodes(session, run, reference, attempt)
    if others:
        raise InvalidInputError(f"{len(others) + 1} nodes are called that. Give an id, such as {first.node_id}.")
    return first


class Selection:
    """The nodes that are called `task` at present, and all that is inside them."""

    def __init__(self, session: Session, run_id: int, task: str, attempt: int | None) -> None:
        called = select(RunNode.name, RunNode.finished_at).filter_by(run_id=run_id)
        rows = session.execute(called.where(is_called(task), made_in(attempt))).all()
        self._names = {row.name for row in rows}
        self.finished = bool(rows) and all(row.finished_at for row in rows)

    def holds(self, node: RunNode) -> bool:
        return any(node.name[: part.start()] in self._names for part in _NEXT_PART.finditer(node.name))
