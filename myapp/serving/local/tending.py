"""One transaction for one revision: its rows follow their workloads, and their number goes to what is wanted."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.engine.diagnosis import Diagnosis
from myapp.names import new_uid
from myapp.serving import failures
from myapp.serving.local import causes
from myapp.serving.local.copies import Copies
from myapp.serving.local.launching import launch
from myapp.serving.models import GONE, LIVE, Replica, Revision
from myapp.serving.roster import RESTING, Roster, worth
from myapp.workloads.keeping import delete_workload, stop_workload
from myapp.workloads.models import AT_REST, Workload

_FIRST_REST, _LONGEST_REST = timedelta(seconds=1), timedelta(minutes=5)
_PROVEN_AFTER = timedelta(minutes=1)
"""The failure of one that was ready for so long begins a new series."""
_LONGEST_SERIES = 10
_FOR_A_VERDICT = timedelta(minutes=2)
_WHILE_DRAINING = timedelta(seconds=0.1)
_RESTING = Diagnosis(
    RESTING, "the last one failed, so it pauses before its start", "The timeline says why that failed."
)


class Tending:
    def __init__(self, session: Session, revision: Revision, copies: Copies, now: datetime) -> None:
        self._session, self._revision, self._copies, self._now = session, revision, copies, now
        self._roster = Roster(session, revision, now)
        theirs = select(Workload).where(Workload.uid.in_([row.life for row in self._roster.going]))
        self._workloads = {each.uid: each for each in session.scalars(theirs.order_by(Workload.id))}

    def step(self) -> datetime | None:
        """When to take the next one, though there is no news."""
        for row in list(self._roster.going):
            self._follow(row)
        times = [self._count()]
        times += [self._let_go(row) for row in self._roster.going if row.phase == "Draining"]
        times.append(self._launch([row for row in self._roster.going if row.life not in self._workloads]))
        return min(filter(None, times), default=None)

    def _follow(self, row: Replica) -> None:
        if (workload := self._workloads.get(row.life)) is None:
            if row.phase != "Pending":
                self._fail(row, causes.LOST)
        elif workload.shown_phase in AT_REST:
            row.log_tail = (workload.log_tail or "").replace("\0", "")
            if row.phase == "Draining":
                self._roster.stop(row)
            else:
                self._fail(row, causes.why_ended(row, workload))
            delete_workload(self._session, None, workload)
        elif row.phase == "Draining":
            return
        elif workload.phase == "Running" and workload.spec:
            row.address = f"{workload.address}:{workload.spec['port']}"
            self._roster.make_ready(row)
        else:
            why = causes.why_waiting(workload)
            is_held = workload.shown_phase == "Pending" or (why and why.reason == "PortInUse")
            self._roster.move(row, "Pending" if is_held else "Starting")
            self._roster.explain(row, why)

    def _count(self) -> datetime | None:
        revision = self._revision
        wanted = revision.wanted_replicas if revision.phase in LIVE and not revision.service.is_stopped else 0
        staying = sorted((row for row in self._roster.going if row.phase != "Draining"), key=worth, reverse=True)
        for row in staying[wanted:]:
            if row.life in self._workloads:
                self._roster.drain(row)
            else:
                self._roster.forget(row)
        if wanted > len(staying) and (judged_by := self._judged_by()) > self._now:
            return judged_by
        for _ in range(wanted - len(staying)):
            self._roster.add(uid := new_uid("w"), uid)
        return None

    def _judged_by(self) -> datetime:
        """A rollout fails with its first replica. A second one would only hide that one's log."""
        if self._revision.phase != "Starting":
            return self._now
        failed_at = self._session.scalar(
            select(func.max(Replica.ended_at)).filter_by(revision_id=self._revision.id, is_own_fault=True)
        )
        return failed_at + _FOR_A_VERDICT if failed_at else self._now

    def _let_go(self, row: Replica) -> datetime | None:
        if (workload := self._workloads[row.life]).wanted_start is None:
            return None
        if not self._roster.has_drained(row):
            return self._now + _WHILE_DRAINING
        stop_workload(self._session, None, workload)
        return None

    def _launch(self, rows: Sequence[Replica]) -> datetime | None:
        if not rows:
            return None
        if (rested_at := self._rested_at()) > self._now:
            for row in rows:
                self._roster.explain(row, _RESTING if rested_at - self._now > _FIRST_REST else None)
            return rested_at
        has_model = self._has_model()
        if isinstance(has_model, Diagnosis):
            self._fail(rows[0], has_model)
            return self._now
        for row in rows:
            self._roster.explain(row, None)
            if has_model:
                launch(self._session, self._revision, row.life)
        return None

    def _has_model(self) -> bool | Diagnosis:
        if version := self._revision.version:
            return self._copies.provide(version)
        if model := self._revision.spec["model"]:
            return failures.model_deleted(model)
        return True

    def _rested_at(self) -> datetime:
        """Each failure in a series doubles the pause. One that was killed is replaced at once, or once a second."""
        ended = select(Replica).where(Replica.revision_id == self._revision.id, Replica.phase.in_(GONE))
        latest = self._session.scalars(ended.order_by(Replica.ended_at.desc()).limit(_LONGEST_SERIES)).all()
        if not latest or latest[0].phase != "Failed" or latest[0].ended_at is None:
            return self._now
        if series := len(list(takewhile(_failed_soon, latest))):
            return latest[0].ended_at + min(_FIRST_REST * (1 << series - 1), _LONGEST_REST)
        return latest[0].created_at + _FIRST_REST

    def _fail(self, row: Replica, why: Diagnosis) -> None:
        self._roster.blame(row, why, is_own_fault=causes.is_own_fault(row, why))
        self._roster.end(row, "Failed")


def _failed_soon(row: Replica) -> bool:
    if row.phase != "Failed" or row.ready_at is None or row.ended_at is None:
        return row.phase == "Failed"
    return row.is_own_fault and row.ended_at - row.ready_at < _PROVEN_AFTER
