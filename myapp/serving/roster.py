"""How either fleet writes a revision's replicas as rows, and tells the timeline of them."""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.database import notify_after_commit
from myapp.engine.diagnosis import Diagnosis
from myapp.serving.models import PRESENT, Replica, ReplicaPhase, Revision
from myapp.serving.timeline import label_of, tell
from myapp.serving.topics import EVERYONE
from myapp.serving.traffic.draining import is_drained

RESTING = "CrashLoop"
"""The reason of a replica that waits because the last one failed. The timeline has that failure already."""
_REPLACED = "Another takes its place."
_FOR_A_REPLICA = {
    "The task is not at fault. Retry the run, or give the template a `retryStrategy` with `retryPolicy: Always`.": (
        _REPLACED
    ),
    "Raise `resources.limits.memory`": "Deploy it with more memory",
    "Set `resources.requests.memory` to what it needs": "Deploy it with the memory that it needs",
    "Retry the run if that was not meant.": _REPLACED,
    "Start it again if that was not meant.": _REPLACED,
    "retry the run": "deploy again",
    "start it again": "deploy again",
    "Start it again.": _REPLACED,
    "the task goes on": "it goes on",
    "the task waits": "it waits",
    "Check the task's ": "Check its ",
    "Change that in the task": "Change that",
    "other tasks of the project": "other pods of the project",
}


class Roster:
    """Good for one transaction, which has locked the service."""

    def __init__(self, session: Session, revision: Revision, now: datetime) -> None:
        self._session, self._revision, self._now = session, revision, now
        going = select(Replica).where(Replica.revision_id == revision.id, PRESENT)
        self.going = list(session.scalars(going.order_by(Replica.id)))
        """Those that have not ended."""

    def add(self, name: str, life: str) -> Replica:
        row = Replica(revision=self._revision, name=name, life=life, phase="Pending", created_at=self._now)
        self._session.add(row)
        self.going.append(row)
        notify_after_commit(self._session, *EVERYONE)
        return row

    def forget(self, row: Replica) -> None:
        """One that never had a process."""
        self._session.delete(row)
        self.going.remove(row)
        notify_after_commit(self._session, *EVERYONE)

    def move(self, row: Replica, phase: ReplicaPhase) -> None:
        if row.phase != phase:
            row.phase = phase
            notify_after_commit(self._session, *EVERYONE)

    def explain(self, row: Replica, why: Diagnosis | None) -> None:
        """Why it waits. The timeline is told once for all that wait alike."""
        why = why and _reworded(why)
        if row.cause == (cause := _sentence(why.cause) if why else None):
            return
        is_news = not any(each.cause == cause for each in self.going)
        row.reason, row.cause, row.next_step = (why.reason, cause, why.next_step) if why else (None, None, None)
        if why and is_news and why.reason != RESTING:
            self._warn("replica_waiting", f"{self.subject(row)} is waiting: {why.cause}.", why)
        notify_after_commit(self._session, *EVERYONE)

    def make_ready(self, row: Replica) -> None:
        if row.phase != "Ready":
            how = " again" if row.ready_at else f" on the node `{row.host}`" if row.host else ""
            tell(self._session, self._revision, "replica_ready", f"{self.subject(row)} is ready{how}.")
        row.ready_at = row.ready_at or self._now
        self.move(row, "Ready")
        self.explain(row, None)

    def drain(self, row: Replica) -> None:
        row.reason = row.cause = row.next_step = None
        row.draining_at = self._now
        self.move(row, "Draining")

    def has_drained(self, row: Replica) -> bool:
        return row.ready_at is None or is_drained(self._session, row, self._now)

    def blame(self, row: Replica, why: Diagnosis, *, is_own_fault: bool) -> None:
        why = _reworded(why)
        row.reason, row.cause, row.next_step = why.reason, _sentence(why.cause), why.next_step
        row.is_own_fault = is_own_fault
        self._warn("replica_failed", f"{self.subject(row)} failed: {why.cause}.", why)

    def stop(self, row: Replica) -> None:
        """One that was blamed has failed, however well it drained."""
        if row.phase == "Draining" and row.reason:
            return self.end(row, "Failed")
        row.reason = row.cause = row.next_step = None
        if row.ready_at:
            tell(self._session, self._revision, "replica_stopped", f"{self.subject(row)} was stopped.")
        return self.end(row, "Stopped")

    def end(self, row: Replica, phase: ReplicaPhase) -> None:
        row.ended_at = self._now
        self.move(row, phase)
        self.going.remove(row)

    def subject(self, row: Replica) -> str:
        return f"Replica `{row.name}` of {label_of(self._revision)}"

    def _warn(self, type: str, message: str, why: Diagnosis) -> None:
        tell(self._session, self._revision, type, message, level="warning", reason=why.reason, next_step=why.next_step)


def worth(row: Replica) -> tuple[bool, bool, int]:
    """Those of the least go first."""
    return row.phase == "Ready", row.phase == "Starting", -row.id


def _reworded(why: Diagnosis) -> Diagnosis:
    """A task's cause, in a replica's words."""
    next_step = why.next_step
    for old, new in _FOR_A_REPLICA.items():
        next_step = next_step.replace(old, new)
    return replace(why, next_step=next_step)


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."
