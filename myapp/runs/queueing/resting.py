"""Spares a long queue the passes that could change nothing, since every wake-up of the drivers asks for one."""

from datetime import datetime, timedelta
from weakref import WeakKeyDictionary

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.clusters.models import ClusterHealth, GroupGrant, ResourceGroup
from myapp.database import Database
from myapp.runs.models import Run
from myapp.runs.queueing.models import Reservation, RunPlacement

LONG_QUEUE = 200
LONGEST_REST = timedelta(seconds=10)
"""What the outline leaves out waits for this: the clock, nodes, and runs that have gone idle."""

Outline = tuple[object, ...]
_rests: WeakKeyDictionary[Database, tuple[Outline, datetime]] = WeakKeyDictionary()
_RUNS = select(func.count(), func.sum(Run.id), func.max(Run.id), func.sum(Run.wanted_revision)).join(RunPlacement)
_TERMS = (
    select(Reservation.id).order_by(Reservation.id),
    select(ResourceGroup.id, ResourceGroup.quota).order_by(ResourceGroup.id),
    select(GroupGrant.__table__).order_by(GroupGrant.group_id, GroupGrant.project_id),
    select(ClusterHealth.cluster_id, ClusterHealth.problem).order_by(ClusterHealth.cluster_id),
)


def outline_of(session: Session) -> Outline | None:
    """It changes with the runs, what users want of them, reservations, quotas and health. None for a short queue."""
    runs = session.execute(_RUNS.where(Run.finished_at.is_(None))).one()
    return (runs, *(session.execute(query).all() for query in _TERMS)) if runs[0] >= LONG_QUEUE else None


def is_resting(database: Database, outline: Outline | None, now: datetime) -> bool:
    settled, since = _rests.get(database, (None, now))
    return outline is not None and outline == settled and since <= now < since + LONGEST_REST


def rest(database: Database, outline: Outline | None, now: datetime) -> None:
    """For a pass that found nothing to change."""
    if outline is not None:
        _rests[database] = outline, now
