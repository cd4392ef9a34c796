"""Warns of idle workloads and stops them, and deletes the temporary ones that have come to rest."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.clusters.models import ClusterHealth
from myapp.database import notify_after_commit
from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.settings import Settings
from myapp.workloads.finding import EXISTING
from myapp.workloads.idling import Deadline, deadline_of, in_words
from myapp.workloads.keeping import delete_workload, stop_workload
from myapp.workloads.kinds import is_personal, kind_of
from myapp.workloads.models import AT_REST, Workload
from myapp.workloads.targets import Target, target_of
from myapp.workloads.timeline import NEWS, subject_of, tell

log = logging.getLogger(__name__)

TEMPORARY_KEPT = timedelta(days=1)
SILENCE_ALLOWED = timedelta(hours=1)
"""Added for one that does not answer: it may be busy behind a network that is down."""
_LATEST = timedelta(minutes=5)
"""A look that comes later than this finds the platform was down, when nobody could have heeded the warning."""
_JITTER = timedelta(seconds=1)
_ASKED_AT_ONCE = 16
_IS_RUNNING = (Workload.phase == "Running", Workload.wanted_start == Workload.start)


def cull(installation: Installation, now: datetime) -> datetime | None:
    """Gives the time of the next warning or stop."""
    _delete_rested(installation, now)
    with installation.database.read() as session:
        running = session.scalars(EXISTING.where(*_IS_RUNNING, is_personal())).all()
        targets = [target_of(session, installation.cipher, workload) for workload in running]
    with ThreadPoolExecutor(_ASKED_AT_ONCE, "idle") as threads:
        return min(filter(None, threads.map(partial(_look_safely, installation, now), targets)), default=None)


def _look_safely(installation: Installation, now: datetime, target: Target) -> datetime | None:
    try:
        return _look(installation, now, target)
    except Exception:  # one workload's fault must not keep all the others up
        log.exception("The idleness of the workload %s could not be judged.", target.uid)
        return None


def _look(installation: Installation, now: datetime, target: Target) -> datetime | None:
    kind = kind_of(target.kind)
    try:
        active_at, answers = kind.active_at(installation, target, now), True
    except (RefusedError, OSError):
        active_at, answers = None, False
    with installation.database.write() as session:
        session.execute(select(Workload.id).filter_by(id=target.id).with_for_update())
        workload = session.scalar(EXISTING.filter_by(id=target.id, start=target.start).where(*_IS_RUNNING))
        if workload is None or (not answers and _is_cut_off(session, workload)):
            return None
        was_warned = workload.warned_at is not None
        if active_at and _is_news(active_at, workload.active_at, now):
            workload.active_at = min(active_at, now)
            notify_after_commit(session, NEWS)
        deadline = _judge(session, installation.settings, workload, now, answers=answers)
    is_warned = deadline is not None and deadline.is_warned
    if answers and (is_warned or was_warned):
        try:
            kind.warn(
                installation, target, (deadline.stops_at - now).total_seconds() if deadline and is_warned else None
            )
        except (RefusedError, OSError) as error:
            log.info("The workload %s took no warning: %s", target.uid, error)
    if deadline is None:
        return None
    return next((time for time in (deadline.warns_at, deadline.stops_at) if time > now), None)


def _is_cut_off(session: Session, workload: Workload) -> bool:
    """Then silence says nothing of it, and a stop would strike when the cluster is back, however busy it is."""
    return session.scalar(select(ClusterHealth.problem).filter_by(cluster_id=workload.cluster_id)) is not None


def _is_news(told: datetime, known: datetime | None, now: datetime) -> bool:
    """The same moment is told a little differently each time, which must not take a warning back."""
    return known is None or told > known + (timedelta() if told >= now else _JITTER)


def _judge(
    session: Session, settings: Settings, workload: Workload, now: datetime, *, answers: bool
) -> Deadline | None:
    deadline = deadline_of(workload, settings)
    if deadline is None or now < deadline.warns_at:
        workload.warned_at = None
        return deadline
    due = deadline.stops_at + (timedelta() if answers else SILENCE_ALLOWED)
    if not deadline.is_warned or now > due + _LATEST:
        workload.warned_at = now
        _warn(session, workload, deadline, answers=answers)
    elif now >= due:
        state = "without activity" if answers else "without known activity, and did not answer"
        stop_workload(
            session, None, workload, f"It was stopped after {in_words(deadline.limit.total_seconds())} {state}."
        )
    return deadline_of(workload, settings)


def _warn(session: Session, workload: Workload, deadline: Deadline, *, answers: bool) -> None:
    notice = in_words((deadline.stops_at - deadline.warns_at).total_seconds())
    state = "is idle, and will be stopped" if answers else "does not answer, and may be stopped as idle"
    message = f"{subject_of(workload)} {state} in {notice}."
    if loss := kind_of(workload.kind).loss:
        message = f"{message} {loss}"
    advice = "Go on working in it, or renew it. The files in the workspaces stay."
    tell(session, workload, "idle", message, level="warning", reason="Idle", next_step=advice, at=workload.warned_at)


def _delete_rested(installation: Installation, now: datetime) -> None:
    since = func.coalesce(Workload.stopped_at, Workload.created_at)
    is_wanted = func.coalesce(Workload.wanted_start, Workload.start) != Workload.start
    rested = EXISTING.where(Workload.phase.in_(AT_REST), ~is_wanted, since <= now - TEMPORARY_KEPT)
    with installation.database.read() as session:
        found = session.execute(rested.with_only_columns(Workload.id, Workload.kind)).all()
    for workload_id in (number for number, kind in found if kind_of(kind).is_temporary):
        with installation.database.write() as session:
            session.execute(select(Workload.id).filter_by(id=workload_id).with_for_update())
            if workload := session.scalar(rested.filter_by(id=workload_id)):  # unless it has just been started
                delete_workload(session, None, workload)
