"""What the kinds of thing that expire have in common. A dry run and a sweep find the same way."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol

from sqlalchemy import ColumnElement, false, select
from sqlalchemy.orm import Session

from myapp.cleanup.views import CleanupTotal, Keeper
from myapp.home import Installation
from myapp.runs.models import Run
from myapp.runs.queries import NOT_DELETED
from myapp.runs.retention.holds import is_held
from myapp.runs.retention.models import Kind

RUNS_AT_ONCE = 500
"""Of each kind, in one sweep or dry run."""
_ROWS_AT_ONCE = 500


class Ended(NamedTuple):
    id: int
    uid: str
    name: str
    attempt: int
    artifact_folder: str
    created_at: datetime
    finished_at: datetime
    is_held: bool


@dataclass(frozen=True)
class Due:
    """Things of one kind that one run has."""

    kind: Kind
    run: Ended
    count: int
    size: int


class Note(Protocol):
    def __call__(self, session: Session, removed: Due) -> None:
        """Counts a removal, in its transaction."""


@dataclass(frozen=True)
class Survey:
    """One look at one project."""

    installation: Installation
    project_id: int
    now: datetime
    kept: Counter[tuple[Kind, Keeper]] = field(default_factory=Counter)

    def older_than(self, days: int) -> ColumnElement[bool]:
        return Run.finished_at <= self.now - timedelta(days=days)

    def runs(self, kind: Kind | None, *conditions: ColumnElement[bool]) -> Iterator[Ended]:
        """Newest first, so that a run comes before those whose artifacts it reused. No transaction stays open.

        Those whose things of this kind are held are counted, and left out. Deleted runs are found only without a kind.
        """
        held = is_held(kind) if kind else false()
        columns = (Run.id, Run.uid, Run.name, Run.attempt, Run.artifact_folder, Run.created_at, Run.finished_at, held)
        query = select(*columns).where(Run.project_id == self.project_id, *conditions).order_by(Run.id.desc())
        page = query = query.where(NOT_DELETED) if kind else query
        while True:
            with self.installation.database.read() as session:
                rows = [Ended._make(row) for row in session.execute(page.limit(_ROWS_AT_ONCE))]
            for run in rows:
                if kind and run.is_held:
                    self.kept[kind, "held"] += 1
                else:
                    yield run
            if len(rows) < _ROWS_AT_ONCE:
                return
            page = query.where(Run.id < rows[-1].id)


def totals_of(found: Iterable[Due]) -> list[CleanupTotal]:
    by_kind: dict[Kind, list[Due]] = {}
    for due in found:
        by_kind.setdefault(due.kind, []).append(due)
    return [
        CleanupTotal(
            kind=kind, runs=len(own), count=sum(each.count for each in own), size=sum(each.size for each in own)
        )
        for kind, own in by_kind.items()
    ]


def after_days(days: int) -> str:
    return f"{days} day{'' if days == 1 else 's'} after a run's end"
