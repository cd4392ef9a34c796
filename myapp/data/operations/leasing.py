"""The changes of an operation's phase. Each is one conditional update, so of two processes exactly one wins."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from myapp.data.operations.failures import failure_of
from myapp.data.operations.limits import MOST_DEATHS
from myapp.data.operations.models import Operation
from myapp.data.operations.topics import DUE, STEPS
from myapp.database import SETTINGS, notify_after_commit, utc_now


@dataclass(frozen=True)
class Attempt:
    operation_id: int
    number: int

    @property
    def is_current(self) -> ColumnElement[bool]:
        return (Operation.id == self.operation_id) & (Operation.attempt == self.number) & (Operation.phase == "Running")


def lease_length(session: Session) -> timedelta:
    """Twice the leader's, since the work may keep its machine busy."""
    return timedelta(seconds=2 * session.info[SETTINGS].lease_seconds)


def claim(session: Session, operation_id: int) -> Attempt | None:
    now = utc_now()
    start = {"phase": "Running", "attempt": Operation.attempt + 1, "started_at": now, "progress": None}
    pending = (Operation.id == operation_id) & (Operation.phase == "Pending")
    if not _change(session, pending, leased_until=now + lease_length(session), **start):
        return None
    return Attempt(operation_id, session.scalars(select(Operation.attempt).filter_by(id=operation_id)).one())


def holds(session: Session, attempt: Attempt) -> bool:
    return session.scalar(select(Operation.id).where(attempt.is_current)) is not None


def renew(session: Session, attempt: Attempt, progress: dict[str, Any] | None) -> bool:
    return _change(session, attempt.is_current, leased_until=utc_now() + lease_length(session), progress=progress)


def vouch_for(session: Session, attempt: Attempt) -> None:
    """By whoever sees that its process lives."""
    _change(session, attempt.is_current, leased_until=utc_now() + lease_length(session))


def succeed(session: Session, attempt: Attempt, result: dict[str, Any]) -> None:
    _end(session, attempt, phase="Succeeded", result=result, progress=None)


def fail(session: Session, attempt: Attempt, failure: dict[str, Any]) -> None:
    _end(session, attempt, phase="Failed", failure=failure)


def give_back(session: Session, attempt: Attempt) -> None:
    """For a process that is stopped through no fault of the operation."""
    if _change(session, attempt.is_current, phase="Pending", leased_until=None, progress=None):
        notify_after_commit(session, DUE)


def note_death(session: Session, attempt: Attempt, how: str, next_step: str) -> None:
    """It is done again, unless that has happened too often. `how` goes on from "Its process"."""
    if not _change(session, attempt.is_current, deaths=Operation.deaths + 1):
        return
    if session.scalars(select(Operation.deaths).filter_by(id=attempt.operation_id)).one() < MOST_DEATHS:
        give_back(session, attempt)
    else:
        message = f"It was begun {MOST_DEATHS} times and never ended. The last time, its process {how}."
        fail(session, attempt, failure_of("killed", message, next_step))


def lapsed_attempts(session: Session, now: datetime) -> list[Attempt]:
    lapsed = select(Operation.id, Operation.attempt).where(Operation.phase == "Running", Operation.leased_until < now)
    return [Attempt(*row) for row in session.execute(lapsed)]


def note_lapse(session: Session, attempt: Attempt) -> None:
    if _change(session, attempt.is_current & (Operation.leased_until < utc_now()), leased_until=None):
        advice = "See whether the worker is being killed for its memory, and give it more."
        note_death(session, attempt, "vanished together with the worker", advice)


def _end(session: Session, attempt: Attempt, **values: Any) -> None:
    if _change(session, attempt.is_current, finished_at=utc_now(), leased_until=None, **values):
        notify_after_commit(session, STEPS)


def _change(session: Session, condition: ColumnElement[bool], **values: Any) -> bool:
    return bool(session.connection().execute(update(Operation).where(condition).values(**values)).rowcount)
