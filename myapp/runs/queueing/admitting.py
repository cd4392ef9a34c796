"""One pass of the queue. It plans in a read, and takes the write lock only if something is to change."""

from collections.abc import Iterable
from datetime import datetime
from itertools import islice

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from myapp.clusters.models import GroupGrant, ResourceGroup
from myapp.database import notify_after_commit, utc_now
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.state import Phase
from myapp.home import Installation
from myapp.runs.models import Run, RunNode
from myapp.runs.queueing import wording
from myapp.runs.queueing.demand import read_demand
from myapp.runs.queueing.models import QueueLine, RunPlacement
from myapp.runs.queueing.overrunning import overruns, terminate
from myapp.runs.queueing.parking import Activity, activity_of
from myapp.runs.queueing.planning import Admission, Plan, plan_pass
from myapp.runs.queueing.reservations import store_verdicts
from myapp.runs.queueing.resting import is_resting, outline_of, rest
from myapp.runs.queueing.terms import terms_for
from myapp.runs.timeline import Entry, record, waiting_sentence
from myapp.wake import CHANGES, DRIVERS

BATCH = 100
"""Of each kind of change in a pass, so that the write lock is held briefly. The next pass follows at once."""


def admit_runs(installation: Installation, now: datetime | None = None) -> None:
    now = now or utc_now()
    with installation.database.read() as session:
        if is_resting(installation.database, outline := outline_of(session), now):
            return
        plan, overrun = plan_pass(session, now), overruns(session)
    if not plan and not overrun:
        rest(installation.database, outline, now)
        return
    with installation.database.write() as session:
        _store(session, plan, now)
        for run_id, why in overrun.items():
            terminate(session, run_id, why, now)
        notify_after_commit(session, CHANGES)
        moved = plan.admissions or plan.parked or plan.unparked or plan.verdicts or overrun
        if moved or max(len(plan.stopped), len(plan.refusals), len(plan.waits)) > BATCH:
            notify_after_commit(session, DRIVERS)


def _store(session: Session, plan: Plan, now: datetime) -> None:
    for group_id, run_ids in plan.lines.items():
        if line := _line_of(session, group_id):
            line.run_ids = run_ids
    for admission in plan.admissions[:BATCH]:
        _admit(session, admission, now)
    for run in _locked(session, plan.stopped):
        verb = "stopped" if run.shutdown == "Stop" else "terminated"
        why = Diagnosis("Stopped", f"The run was {verb} while it waited in the queue.", "Retry it to queue it again.")
        _end(session, run, Phase.FAILED, f"Stopped with strategy '{run.shutdown}'", why, now)
    for run in _locked(session, plan.refusals):
        why = plan.refusals[run.id]
        _end(
            session,
            run,
            Phase.ERROR,
            why.cause,
            Diagnosis(why.reason, f"The run cannot start: {why.cause}.", why.next_step),
            now,
        )
    for run in _locked(session, plan.waits):
        why = plan.waits[run.id]
        run.reason, run.cause, run.next_step = why.reason, waiting_sentence("The run", why), why.next_step
        run.revision += 1
        _tell_of_wait(session, run, why, now, plan.places.get(run.id, ""))
    for run in _locked(session, plan.returning):
        _tell_of_wait(session, run, plan.returning[run.id], now)
    if plan.heads:
        session.execute(update(RunPlacement).where(RunPlacement.run_id.in_(plan.heads)).values(first_in_line_at=now))
    _move_idle_runs(session, plan, now)
    store_verdicts(session, plan.verdicts, now)


def _locked(session: Session, ids: Iterable[int]) -> list[Run]:
    if not (batch := list(islice(ids, BATCH))):
        return []
    runs = select(Run).where(Run.id.in_(batch), Run.finished_at.is_(None)).order_by(Run.id)
    return list(session.scalars(runs.with_for_update(of=Run)))


def _line_of(session: Session, group_id: int) -> QueueLine | None:
    line = session.get(QueueLine, group_id)
    if line is None and session.get(ResourceGroup, group_id) is not None:
        session.add(line := QueueLine(group_id=group_id, run_ids=[], served=[]))
    return line


def _admit(session: Session, admission: Admission, now: datetime) -> None:
    waiter, group, ask, why_here = admission
    for run in _locked(session, [waiter.id]):
        placement = session.get_one(RunPlacement, run.id)
        granted = session.get(GroupGrant, (group.row.id, run.project_id))
        if placement.admitted_at or run.shutdown_at != waiter.shutdown_at or not granted:
            return  # it changed since the plan was made, and that change wakes the next pass
        placement.group_id, placement.admitted_at, placement.first_in_line_at = group.row.id, now, None
        task_limits = read_demand(waiter.demand).unsure_among(group.limits_for(run.project_id))
        placement.terms, placement.unsure = dict(terms_for(ask, task_limits, group.row)), bool(task_limits)
        run.cluster_id, run.reason, run.cause, run.next_step = group.row.cluster_id, None, None, None
        run.revision += 1
        if line := _line_of(session, group.row.id):
            line.served = [*(each for each in line.served if each != run.project_id), run.project_id]
        entries = [Entry("placed", now, why_here)] if why_here else []
        record(
            session,
            run.id,
            run.attempt,
            [*entries, Entry("granted", now, wording.obtained(ask, group, run.project_id))],
        )


def _tell_of_wait(session: Session, run: Run, why: Diagnosis, now: datetime, place: str = "") -> None:
    text = f"{waiting_sentence('The run', why)} {place}".rstrip()
    entry = Entry("waiting", now, text, reason=why.reason, next_step=why.next_step)
    record(session, run.id, run.attempt, [entry])


def _end(session: Session, run: Run, phase: Phase, message: str, why: Diagnosis, now: datetime) -> None:
    run.phase = run.workflow_phase = str(phase)
    run.message, run.reason, run.cause, run.next_step = message, why.reason, why.cause, why.next_step
    run.finished_at, run.revision = now, run.revision + 1
    reopened = update(RunNode).filter_by(run_id=run.id, replaced=False, finished_at=None)  # by a retry
    session.execute(reopened.values(phase=str(phase), message=message, finished_at=now, revision=run.revision))
    entry = Entry("ended", now, f"The run ended as {phase}. {why.cause}", "error", None, why.reason, why.next_step)
    record(session, run.id, run.attempt, [entry])


def _move_idle_runs(session: Session, plan: Plan, now: datetime) -> None:
    for run in _locked(session, plan.parked):
        placement = session.get_one(RunPlacement, run.id)
        if activity_of(session, run, placement) is Activity.IDLE:  # the lock keeps a resume from slipping in
            placement.parked_at = now
            text = "The run gave its resources back to the queue. When it is resumed, it waits for room again."
            record(session, run.id, run.attempt, [Entry("released", now, text)])
    for run in _locked(session, plan.unparked):
        placement = session.get_one(RunPlacement, run.id)
        placement.parked_at = placement.first_in_line_at = None
        run.wanted_revision += 1
        record(session, run.id, run.attempt, [Entry("granted", now, "Resources obtained again.")])
