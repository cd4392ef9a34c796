from datetime import datetime
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.data.operations.limits import AT_ONCE
from myapp.data.operations.models import UNFINISHED, Operation, OperationPhase
from myapp.data.operations.work import Unit
from myapp.database import utc_now
from myapp.rest import View

_PATIENCE_SECONDS = 10
"""With a place free, a worker has begun one long before this."""


class OperationProgress(View):
    stage: str
    done: int | None
    total: int | None
    unit: Unit | None


class OperationChoice(View):
    label: str
    options: dict[str, Any]
    """Ask again with these."""


class OperationFailure(View):
    code: str
    message: str
    next_step: str | None
    choices: list[OperationChoice]
    details: dict[str, Any]


class OperationWait(View):
    cause: str
    next_step: str | None


class OperationSummary(View):
    id: str
    project: str
    kind: str
    title: str
    target: str | None
    """What it works on, such as `datasets/churn`."""
    phase: OperationPhase
    attempt: int
    """How often it has been begun."""
    waiting: OperationWait | None
    progress: OperationProgress | None
    failure: OperationFailure | None
    """Also of one that was cancelled."""
    creator: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class OperationView(OperationSummary):
    result: dict[str, Any] | None
    """Once it has succeeded. The route that started it says what this holds."""


def operation_view(session: Session, operation: Operation) -> OperationView:
    return OperationView(**dict(operation_summary(session, operation)), result=operation.result)


def operation_summary(session: Session, operation: Operation) -> OperationSummary:
    own = ("kind", "title", "target", "phase", "attempt", "progress", "failure")
    return OperationSummary(
        **{name: getattr(operation, name) for name in (*own, "created_at", "started_at", "finished_at")},
        id=operation.uid,
        project=operation.project.name,
        creator=operation.creator.username if operation.creator else None,
        waiting=why_waiting(session, operation),
    )


def why_waiting(session: Session, operation: Operation) -> OperationWait | None:
    now = utc_now()
    no_worker = "See that `cubeyard up` or `cubeyard worker` is running."
    if operation.phase == "Running" and operation.leased_until and operation.leased_until < now:
        return OperationWait(cause="Its process has gone, and no worker has taken it over.", next_step=no_worker)
    if operation.phase != "Pending":
        return None
    lane = select(func.count()).select_from(Operation).filter_by(is_quick=operation.is_quick)
    running = session.scalar(lane.where(Operation.phase == "Running", Operation.leased_until >= now)) or 0
    if running >= AT_ONCE[operation.is_quick]:
        older = session.scalar(lane.where(Operation.phase.in_(UNFINISHED), Operation.id < operation.id)) or 0
        cause = f"It waits its turn behind {max(older, running)} other operations."
        return OperationWait(cause=cause, next_step="It begins by itself. More workers do more at once.")
    if not running and (now - (operation.started_at or operation.created_at)).total_seconds() > _PATIENCE_SECONDS:
        return OperationWait(cause="No worker has begun it yet.", next_step=no_worker)
    return None
