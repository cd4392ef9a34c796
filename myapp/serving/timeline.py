"""Writes a service's timeline, which reads as a run's does."""

from sqlalchemy.orm import Session

from myapp.database import notify_after_commit, utc_now
from myapp.runs.models import EventLevel
from myapp.serving.models import Revision, Service, ServiceEvent
from myapp.serving.topics import NEWS


def label_of(revision: Revision) -> str:
    """As in "revision 3 (churn@7)"."""
    model = revision.spec.get("model")
    return f"revision {revision.number} ({model})" if model else f"revision {revision.number}"


def tell(
    session: Session,
    about: Service | Revision,
    type: str,
    message: str,
    *,
    level: EventLevel = "info",
    reason: str | None = None,
    next_step: str | None = None,
) -> None:
    service_id, number = (about.service_id, about.number) if isinstance(about, Revision) else (about.id, None)
    session.add(
        ServiceEvent(
            service_id=service_id,
            revision=number,
            at=utc_now(),
            type=type,
            level=level,
            message=message,
            reason=reason,
            next_step=next_step,
        )
    )
    notify_after_commit(session, NEWS)
