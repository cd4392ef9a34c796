"""Writes a workload's timeline, which reads as a run's does."""

from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.database import notify_after_commit, utc_now
from myapp.runs.models import EventLevel
from myapp.workloads.kinds import kind_of
from myapp.workloads.models import Workload, WorkloadEvent

NEWS = "workloads"
"""The topic that is woken when a workload's row or timeline has changed."""
STARTS_KEPT = 20


def subject_of(workload: Workload) -> str:
    return f"The {kind_of(workload.kind).noun}"


def tell(
    session: Session,
    workload: Workload,
    type: str,
    message: str,
    *,
    level: EventLevel = "info",
    reason: str | None = None,
    next_step: str | None = None,
    at: datetime | None = None,
) -> None:
    session.add(
        WorkloadEvent(
            workload_id=workload.id,
            start=workload.wanted_start if type == "submitted" else workload.start,
            at=at or utc_now(),
            type=type,
            level=level,
            message=message,
            reason=reason,
            next_step=next_step,
        )
    )
    notify_after_commit(session, NEWS)


def was_told(session: Session, workload: Workload, message: str) -> bool:
    """In its present start. A side repeats its reports to a new leader."""
    same = select(WorkloadEvent.id).filter_by(workload_id=workload.id, start=workload.start, message=message)
    return session.scalar(same.limit(1)) is not None


def forget_old_starts(session: Session, workload: Workload) -> None:
    old = WorkloadEvent.start <= workload.start - STARTS_KEPT
    session.execute(delete(WorkloadEvent).where(WorkloadEvent.workload_id == workload.id, old))
