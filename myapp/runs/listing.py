"""The list of runs. Its filters read only `LISTED_COLUMNS`, so that even one that matches nothing scans an index."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Select, and_, exists, or_, select
from sqlalchemy.orm import QueryableAttribute, Session, aliased

from myapp.accounts.actors import Actor
from myapp.accounts.models import User
from myapp.runs.labels import STUDY_LABEL
from myapp.runs.models import Experiment, Run, RunLabel
from myapp.runs.queries import within_projects

_IDS_AT_ONCE = 1000


@dataclass(frozen=True)
class RunSearch:
    project: str | None = None
    phase: Sequence[str] = ()
    name: str = ""
    """A part of the name or of the display name."""
    creator: str | None = None
    experiment: str | None = None
    label: Sequence[str] = ()
    """Each is NAME=VALUE, and all must match."""
    created_after: datetime | None = None
    """This instant included. Without a zone it is in UTC."""
    created_before: datetime | None = None
    trials: bool = False
    """Include the trials of studies, as naming a study's label also does."""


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
    if search.label:
        query = query.where(_has_labels(session, search.label))
    if not search.trials and not any(pair.startswith(f"{STUDY_LABEL}=") for pair in search.label):
        query = query.where(~exists().where(RunLabel.run_id == Run.id, RunLabel.name == STUDY_LABEL))
    if before is not None:
        query = query.where(Run.id < before)
    return query.order_by(Run.id.desc())


def _conditions(search: RunSearch) -> list[ColumnElement[bool]]:
    """The cheapest first, since SQLite tries them in this order."""
    conditions: list[ColumnElement[bool]] = []
    if search.created_after:
        conditions.append(Run.created_at >= _aware(search.created_after))
    if search.created_before:
        conditions.append(Run.created_at < _aware(search.created_before))
    if search.phase:
        conditions.append(Run.phase.in_(search.phase))
    if search.creator is not None:
        conditions.append(Run.creator_id.in_(select(User.id).filter_by(username=search.creator)))
    if search.experiment is not None:
        conditions.append(Run.experiment_id.in_(select(Experiment.id).filter_by(name=search.experiment)))
    if search.name:
        conditions.append(or_(*(each.contains(search.name, autoescape=True) for each in (Run.name, Run.display_name))))
    return conditions


def _has_labels(session: Session, pairs: Sequence[str]) -> ColumnElement[bool]:
    """Few runs with these labels are named by id. For many, trying each run fills a page sooner than naming all."""
    wanted = [pair.partition("=")[::2] for pair in dict.fromkeys(pairs)]
    first = aliased(RunLabel)
    labelled = select(first.run_id).where(first.name == wanted[0][0], first.value == wanted[0][1])
    labelled = labelled.where(*(_is_labelled(first.run_id, *each) for each in wanted[1:]))
    newest = session.scalars(labelled.order_by(first.run_id.desc()).limit(_IDS_AT_ONCE)).all()
    if len(newest) < _IDS_AT_ONCE:
        return Run.id.in_(newest)
    return and_(Run.id <= newest[0], *(_is_labelled(Run.id, *each) for each in wanted))


def _is_labelled(run_id: QueryableAttribute[int], name: str, value: str) -> ColumnElement[bool]:
    return exists().where(RunLabel.run_id == run_id, RunLabel.name == name, RunLabel.value == value)


def _aware(instant: datetime) -> datetime:
    return instant if instant.tzinfo else instant.replace(tzinfo=UTC)
