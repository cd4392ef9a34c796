"""What the rows want of one revision, in a form that outlives their session and can be compared."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy import Select, or_, select
from sqlalchemy.orm import Session

from myapp.serving.kubernetes.room import Held, held_by_revision
from myapp.serving.models import HAS_REPLICAS, LIVE, Revision, Service
from myapp.serving.specs import Scaling


@dataclass(frozen=True)
class Standing:
    id: int
    uid: str
    project_id: int
    is_live: bool = False
    wanted: int = 0
    is_delegated: bool = False
    delegable: Scaling | None = None
    """Its service's, while an autoscaler of the cluster may own the count."""
    held: Held = field(default_factory=Held)

    def as_deleted(self) -> "Standing":
        return Standing(self.id, self.uid, self.project_id)


def read_standings(session: Session, cluster_id: int, revision_id: int | None = None) -> dict[int, Standing]:
    """Of those that are live or still have something."""
    held = held_by_revision(session, cluster_id)
    query = _columns().where(
        Revision.cluster_id == cluster_id,
        or_(Revision.phase.in_(LIVE), Revision.is_delegated, Revision.uid.in_(held), HAS_REPLICAS),
        *([Revision.id == revision_id] if revision_id else []),
    )
    replaced = set(_being_replaced(session))
    standings = {}
    for row in session.execute(query):
        is_on, scaling = row.phase in LIVE and not row.is_stopped, Scaling.model_validate(row.scaling)
        is_steady = is_on and (row.role, row.phase) == ("stable", "Serving") and row.service_id not in replaced
        standings[row.id] = Standing(
            row.id,
            row.uid,
            row.project_id,
            row.phase in LIVE,
            row.wanted_replicas if is_on else 0,
            row.is_delegated,
            scaling if is_steady and 0 < scaling.min_replicas < scaling.max_replicas else None,
            held.get(row.uid, Held()),
        )
    return standings


def _columns() -> Select:  # type: ignore[type-arg]
    own = (Revision.id, Revision.uid, Revision.service_id, Revision.role, Revision.phase)
    counts = (Revision.wanted_replicas, Revision.is_delegated)
    return select(*own, *counts, Service.project_id, Service.is_stopped, Service.scaling).join(Revision.service)


def _being_replaced(session: Session) -> Iterable[int]:
    return session.scalars(select(Revision.service_id).where(Revision.role == "next", Revision.phase.in_(LIVE)))
