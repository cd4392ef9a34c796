"""What the API and the leader both do with a service's revisions."""

from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.database import notify_after_commit, utc_now
from myapp.serving.models import LIVE, Revision, Service
from myapp.serving.timeline import tell
from myapp.serving.topics import EVERYONE


def lock_service(session: Session, service_id: int) -> Service | None:
    """As it is now. None if its row has gone."""
    session.flush()
    session.execute(select(Service.id).filter_by(id=service_id).with_for_update())
    return session.get(Service, service_id, populate_existing=True)


def live_revisions(session: Session, service: Service) -> list[Revision]:
    """Oldest first."""
    live = select(Revision).where(Revision.service_id == service.id, Revision.phase.in_(LIVE)).order_by(Revision.number)
    return list(session.scalars(live.execution_options(populate_existing=True)))


def end_revision(
    session: Session,
    revision: Revision,
    phase: Literal["Retired", "Failed"],
    reason: str,
    cause: str,
    next_step: str | None = None,
) -> None:
    """It gets no new request, and its fleet drains its replicas. `cause` is a sentence."""
    revision.phase, revision.ended_at, revision.wanted_replicas = phase, utc_now(), 0
    revision.reason, revision.cause, revision.next_step = reason, cause, next_step
    level: Literal["error", "info"] = "error" if phase == "Failed" else "info"
    tell(session, revision, phase.lower(), cause, level=level, reason=reason, next_step=next_step)
    notify_after_commit(session, *EVERYONE)
