"""Who may see a workload, and who may enter it."""

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, ForbiddenError, NotFoundError
from myapp.projects.access import require_project, role_in
from myapp.workloads.kinds import is_personal, kind_of
from myapp.workloads.models import AT_REST, Workload
from myapp.workloads.timeline import subject_of

EXISTING = select(Workload).where(Workload.name.is_not(None))
_BY_UID = EXISTING.where(Workload.uid == bindparam("uid"))


def require_managed(session: Session, actor: Actor, uid: str) -> Workload:
    """For its owner, and for the owners of its project and admins, who may see, stop and delete it."""
    workload = session.scalar(_BY_UID.where(is_personal()), {"uid": uid})
    role = None if workload is None else role_in(session, actor, workload.project_id)
    if workload is None or role is None or (workload.owner_id != actor.id and role != "owner"):
        raise NotFoundError(f"You have no notebook or other workload with the id {excerpt(uid)!r}.")
    return workload


def require_own(session: Session, actor: Actor, uid: str) -> Workload:
    """It has its owner's private files and acts in their name, so not even an admin gets in."""
    workload = require_managed(session, actor, uid)
    if workload.owner_id != actor.id:
        raise ForbiddenError(f"Only its owner may use this {kind_of(workload.kind).noun}. You may stop or delete it.")
    require_project(session, actor, workload.project.name, "developer")
    return workload


def require_running(session: Session, actor: Actor, uid: str) -> Workload:
    workload = require_own(session, actor, uid)
    if (phase := workload.shown_phase) != "Running":
        is_coming = phase not in (*AT_REST, "Stopping")
        state = "is not ready yet" if is_coming else "is not running"
        why = workload.cause if phase == workload.phase else None
        advice = "Try again in a moment." if is_coming else "Start it again."
        raise ConflictError(f"{why or f'{subject_of(workload)} {state}.'} {(why and workload.next_step) or advice}")
    return workload


def workloads_in(session: Session, actor: Actor, project: str, *, everyone: bool) -> Select[Workload]:
    found = require_project(session, actor, project, "owner" if everyone else "viewer")
    listed = EXISTING.where(Workload.project_id == found.id, is_personal())
    return listed if everyone else listed.where(Workload.owner_id == actor.id)
