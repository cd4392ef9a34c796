"""The list of runs. Its filters read only `LISTED_COLUMNS`, so that even one that matches nothing scans an index."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.accounts.models import User
from myapp.runs.models import Experiment, Run, RunLabel
from myapp.runs.queries import within_projects

_RARE = 2000
_IDS_AT_ONCE = 1000


@dataclass(frozen=True)
class RunSearch:
    project: str | None = None
    phase: Sequence[str] = ()
    name: str = ""
    """A part of the name."""
    creator: str | None = None
    experiment: str | None = None
    label: Sequence[str] = ()
    """Each is NAME=VALUE, and all must match."""
    created_after: datetime | None = None
    """This instant included. Without a zone it is in UTC."""
    created_before: datetime | None = None


def find_runs(session: Session, actor: Actor, search: RunSearch, limit: int, before: int | None = None) -> list[Run]:
    """Newest first, starting below the row id `before`."""
    ids = session.scalars(_matching_ids(session, actor, search, before).limit(limit)).all()
    found: list[Run] = []
    for start in range(0, len(ids), _IDS_AT_ONCE):
        some = ids[start : start + _IDS_AT_ONCE]
        found += session.scalars(select(Run).where(Run.id.in_(some)).order_by(Run.id.desc()))
    return found


def _matching_ids(session: Session, actor: Actor, search: RunSearch, before: int | None) -> Select[int]:
    query = select(Run.id).where(within_projects(session, actor, search.project), *_conditions(search))
    for name, _, value in (pair.partition("=") for pair in dict.fromkeys(search.label)):
        query = query.where(_has_label(session, name, value))
    if before is not None:
        query = query.where(Run.id < before)
    return query.order_by(Run.id.desc())


def _conditions(search: RunSearch) -> list[ColumnElement[bool]]:
    conditions: list[ColumnElement[bool]] = []
    if search.phase:
        conditions.append(Run.phase.in_(search.phase))
    if search.name:
        conditions.append(Run.name.contains(search.name, autoescape=True))
    if search.creator is not None:
        conditions.append(Run.creator_id.in_(select(User.id).filter_by(username=search.creator)))
    if search.experiment is not None:
        conditions.append(Run.experiment_id.in_(select(Experiment.id).filter_by(name=search.experiment)))
    if search.created_after:
        conditions.append(Run.created_at >= _aware(search.created_after))
    if search.created_before:
        conditions.append(Run.created_at < _aware(search.created_before))
    return conditions


def _has_label(session: Session, name: str, value: str) -> ColumnElement[bool]:
    """SQLite builds the whole list of an IN before it reads a run, and tries an EXISTS on each run until the page is
    full. So the first suits a rare label, and the second a common one."""
    labelled = select(RunLabel.run_id).filter_by(name=name, value=value)
    if session.scalar(labelled.offset(_RARE).limit(1)) is None:
        return Run.id.in_(labelled)
    newest = session.scalar(labelled.order_by(RunLabel.run_id.desc()).limit(1))
    return (Run.id <= newest) & labelled.where(RunLabel.run_id == Run.id).exists()


def _aware(instant: datetime) -> datetime:
    return instant if instant.tzinfo else instant.replace(tzinfo=UTC)
