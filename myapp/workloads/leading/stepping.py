"""One transaction for one workload: takes its side's reports, and moves it toward what is wanted."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.compute.workloads import Launch, Spec
from myapp.database import notify_after_commit
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.events import Report
from myapp.engine.values import in_words
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.workloads.leading.beginning import OWNER_LEFT, begin, has_lost_its_owner
from myapp.workloads.leading.recording import Record
from myapp.workloads.leading.room import NO_GROUP, Room, reservation_of
from myapp.workloads.models import AT_REST, Workload
from myapp.workloads.targets import Target, secrets_of, target_of
from myapp.workloads.timeline import NEWS

READY_WITHIN = timedelta(minutes=10)
"""Of its process's start, so neither the queue nor a pull counts. A new leader counts anew, as it may be ready."""
_UNREADABLE = Diagnosis("UnreadableSecret", "its token was encrypted with another key", "Start it again.")


@dataclass(frozen=True)
class Order:
    """For the workload's side, once the transaction has committed."""

    verb: Literal["keep", "stop"]
    cluster_id: int
    launch: Launch
    to_prepare: Target | None


def step(
    session: Session,
    installation: Installation,
    room: Room,
    number: int,
    reports: Sequence[Report],
    now: datetime,
    leading_since: datetime,
) -> Order | None:
    """None if its side has nothing of it."""
    session.execute(select(Workload.id).filter_by(id=number).with_for_update())
    if (workload := session.get(Workload, number)) is None:
        return None
    record = Record(session, workload)
    for report in reports:
        if report.task_id == str(workload.start) and workload.phase not in AT_REST:
            record.take(report)
    if workload.phase not in AT_REST:
        _end_if_unwanted(session, workload, record, now, leading_since)
    if workload.phase in AT_REST and workload.wanted_start and (why := begin(session, installation, workload, room)):
        record.end(now, why)
    if workload.phase == "Pending":
        _admit(session, workload, room, record, now)
    if workload.phase in AT_REST and workload.name is None:
        session.delete(workload)
    return None if workload.phase in (*AT_REST, "Pending") else _order(session, installation, workload, record)


def _end_if_unwanted(session: Session, workload: Workload, record: Record, now: datetime, since: datetime) -> None:
    if workload.wanted_start and has_lost_its_owner(session, workload):
        workload.wanted_start, workload.stop_cause = None, f"It was stopped because {OWNER_LEFT}."
    if workload.phase == "Stopping":
        return
    if workload.wanted_start != workload.start:
        has_processes = workload.phase != "Pending"
        record.stop()
        if not has_processes:
            record.end(now)
    elif workload.started_at and not workload.address:
        seconds = cast(Spec, workload.spec).get("ready_seconds")
        if now - max(workload.started_at, since) > (
            patience := timedelta(seconds=seconds) if seconds else READY_WITHIN
        ):
            cause = f"it did not answer within {in_words(patience)} of its start"
            record.give_up(Diagnosis("NeverReady", cause, "Read its log, and start it again."))


def _admit(session: Session, workload: Workload, room: Room, record: Record, now: datetime) -> None:
    reservation = room.look(session, workload)
    if reservation is None or (reservation.is_refused and reservation.reason == NO_GROUP.reason):
        record.end(now, NO_GROUP)
    elif reservation.admitted_at:
        workload.phase, workload.reason, workload.cause, workload.next_step = "Starting", None, None, None
        notify_after_commit(session, NEWS)
        if reservation.cause:
            record.note("granted", reservation.cause, now)
    elif reservation.cause:
        why = Diagnosis(reservation.reason or "", reservation.cause, reservation.next_step or "")
        if reservation.is_refused:
            record.end(now, why)
        else:
            record.wait(why, now)


def _order(session: Session, installation: Installation, workload: Workload, record: Record) -> Order:
    try:
        secrets = secrets_of(installation.cipher, workload)
    except ConflictError:
        secrets = {}
        record.give_up(_UNREADABLE)
    reservation = reservation_of(session, workload)
    launch = Launch(
        uid=workload.uid,
        start=workload.start,
        project_id=workload.project_id,
        owner_id=workload.owner_id,
        spec=cast(Spec, workload.spec),
        secrets=secrets,
        gpus=tuple(reservation.gpus) if reservation else (),
        terms=(reservation.terms if reservation else None) or {},
        has_begun=workload.started_at is not None,
    )
    is_unprepared = workload.phase == "Starting" and workload.address is not None
    to_prepare = target_of(session, installation.cipher, workload) if is_unprepared else None
    return Order("stop" if workload.phase == "Stopping" else "keep", workload.cluster_id, launch, to_prepare)
