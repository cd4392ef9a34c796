"""What users ask of workloads. Each request writes what is wanted, and the leader acts on it."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError, InvalidRequestError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.database import notify_after_commit, utc_now
from myapp.errors import AlreadyExistsError, ConflictError, NotFoundError, blaming
from myapp.names import check_name, new_uid
from myapp.projects.models import Project
from myapp.wake import ACCESS, DRIVERS
from myapp.workloads.idling import LOOK
from myapp.workloads.kinds import kind_of
from myapp.workloads.models import AT_REST, Workload
from myapp.workloads.setups import Setup, check_setup, place_for
from myapp.workloads.timeline import NEWS, subject_of, tell

MOST_FOR_ONE_USER = 200
_FOR_THE_NEXT_START = {"image", "resources", "cluster", "group"}


def create_workload(
    session: Session,
    actor: Actor,
    project: Project,
    kind: str,
    name: str | None,
    setup: Setup,
    options: Mapping[str, Any],
    *,
    start: bool = True,
) -> Workload:
    """The caller has checked that the actor is a developer of the project."""
    check_setup(setup)
    cluster, group = place_for(session, project, setup.cluster, setup.group)
    own = (Workload.project_id == project.id, Workload.owner_id == actor.id, Workload.name.is_not(None))
    if session.execute(select(func.count()).where(*own)).scalar_one() >= MOST_FOR_ONE_USER:
        raise ConflictError(f"You have {MOST_FOR_ONE_USER} notebooks and shells in this project. Delete some first.")
    uid = new_uid("w")
    workload = Workload(
        uid=uid,
        kind=kind,
        project=project,
        owner_id=actor.id,
        cluster=cluster,
        group=group,
        image=setup.image,
        resources=setup.resources,
        options=dict(options),
        idle_seconds=setup.idle_seconds,
    )
    _give_name(session, workload, f"{kind}-{uid[1:6]}" if name is None else name)
    _audit(session, actor, "create", workload, cluster=cluster.name)
    if start:
        _want_start(session, actor, workload)
    return workload


def change_workload(session: Session, actor: Actor, workload: Workload, name: str | None, setup: Setup) -> None:
    """Of the setup, only the fields that were given."""
    check_setup(setup)
    _lock(session, workload)
    present = {field: getattr(workload, field) for field in Setup.model_fields}
    present |= {"cluster": workload.cluster.name, "group": workload.group.name if workload.group else None}
    given = {field for field in setup.model_fields_set & present.keys() if getattr(setup, field) != present[field]}
    if given & _FOR_THE_NEXT_START and workload.shown_phase not in AT_REST:
        raise ConflictError(f"{subject_of(workload)} is up. Stop it to change its image, resources, cluster or group.")
    if "image" in given:
        kind_of(workload.kind).check_change(session, workload, "image")
    if given & {"cluster", "group"}:
        workload.cluster, workload.group = place_for(session, workload.project, setup.cluster, setup.group)
    for field in given - {"cluster", "group"}:
        setattr(workload, field, getattr(setup, field))
    if "idle_seconds" in given:
        workload.warned_at = None
        notify_after_commit(session, LOOK)
    if name is not None:
        _give_name(session, workload, name)
    _audit(session, actor, "change", workload, fields=sorted(given))
    notify_after_commit(session, NEWS)


def start_workload(session: Session, actor: Actor, workload: Workload) -> None:
    """One that is up, or on its way there, is left as it is."""
    _lock(session, workload)
    if workload.wanted_start is None:
        _want_start(session, actor, workload)
        _audit(session, actor, "start", workload)


def restart_workload(session: Session, actor: Actor, workload: Workload) -> None:
    _lock(session, workload)
    kind_of(workload.kind).check_change(session, workload, "restart")
    workload.stop_cause = f"It was restarted by {actor.username}."
    _want_start(session, actor, workload)
    _audit(session, actor, "restart", workload)
    notify_after_commit(session, ACCESS)


def stop_workload(session: Session, actor: Actor | None, workload: Workload, cause: str | None = None) -> None:
    """Without an actor it is the platform's doing, and `cause` is a sentence that says why."""
    _lock(session, workload)
    if workload.wanted_start is None:
        return
    if actor:
        kind_of(workload.kind).check_change(session, workload, "stop")
        _audit(session, actor, "stop", workload)
    workload.wanted_start = None
    workload.stop_cause = cause or (f"It was stopped by {actor.username}." if actor else None)
    notify_after_commit(session, DRIVERS, NEWS, ACCESS)


def renew_workload(session: Session, actor: Actor, workload: Workload, seconds: int | None = None) -> None:
    """Its idle time begins anew, and with `seconds` it is kept at least that long."""
    _lock(session, workload)
    if workload.wanted_start is None:
        raise ConflictError(f"{subject_of(workload)} is not running, so there is nothing to renew. Start it.")
    now = utc_now()
    workload.active_at, workload.warned_at = now, None
    if seconds is not None:
        workload.kept_until = now + timedelta(seconds=seconds)
    tell(session, workload, "renewed", f"Renewed by {actor.username}.")
    _audit(session, actor, "renew", workload, seconds=seconds)


def delete_workload(session: Session, actor: Actor | None, workload: Workload) -> None:
    """Its processes end, and the workspaces stay as they are."""
    _lock(session, workload)
    if actor:
        kind_of(workload.kind).check_change(session, workload, "delete")
        _audit(session, actor, "delete", workload)
    workload.name = workload.wanted_start = None
    notify_after_commit(session, DRIVERS, NEWS, ACCESS)


def _want_start(session: Session, actor: Actor, workload: Workload) -> None:
    group = workload.group.name if workload.group else None
    workload.cluster, workload.group = place_for(session, workload.project, workload.cluster.name, group)
    workload.wanted_start = workload.start + 1
    where = f"group `{workload.group.name}`" if workload.group else f"cluster `{workload.cluster.name}`"
    tell(session, workload, "submitted", f"{actor.username} asked for a start on {where}.")
    notify_after_commit(session, DRIVERS)


def _give_name(session: Session, workload: Workload, name: str) -> None:
    with blaming("name"):
        check_name(kind_of(workload.kind).noun, name)
        try:
            with session.begin_nested():
                workload.name = name
                session.add(workload)
        except IntegrityError:
            raise AlreadyExistsError(f"You already have a notebook or shell named {name!r} in this project.") from None


def _lock(session: Session, workload: Workload) -> None:
    session.flush()
    try:
        session.execute(select(Workload.id).filter_by(id=workload.id).with_for_update())
        session.refresh(workload)
    except InvalidRequestError:
        raise NotFoundError("It has just been deleted.") from None
    if workload.name is None:
        raise NotFoundError(f"{subject_of(workload)} has just been deleted.")


def _audit(session: Session, actor: Actor, verb: str, workload: Workload, **details: object) -> None:
    action, name = f"workload.{verb}", workload.name or ""
    record_change(session, actor, action, name, workload.project_id, id=workload.uid, kind=workload.kind, **details)
