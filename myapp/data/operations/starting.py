"""Asking for an operation, finding it and cancelling it."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.data.operations.failures import failure_of
from myapp.data.operations.limits import MOST_UNFINISHED
from myapp.data.operations.models import TARGET_LENGTH, UNFINISHED, Operation
from myapp.data.operations.topics import DUE, STEPS
from myapp.data.operations.work import Kind
from myapp.database import notify_after_commit, utc_now
from myapp.errors import NotFoundError, ThrottledError
from myapp.names import new_uid
from myapp.projects.access import require_project, role_in
from myapp.projects.models import Project


def start_operation(
    session: Session,
    actor: Actor,
    project: Project,
    kind: Kind,
    arguments: Mapping[str, Any],
    *,
    title: str,
    target: str | None = None,
    once_key: str | None = None,
    step: tuple[int, int] | None = None,
) -> Operation:
    """It begins when this transaction commits. A `once_key` that is known gives the earlier operation instead.

    The title is for lists, as "Import churn.csv". The arguments are stored in clear, so they hold no credentials.
    """
    require_project(session, actor, project.name, kind.role)
    if once_key and (earlier := session.scalar(select(Operation).filter_by(once_key=once_key, project_id=project.id))):
        return earlier
    if step is None:
        _refuse_a_flood(session, project)
    operation = Operation(
        uid=new_uid("o"),
        project_id=project.id,
        creator_id=actor.id,
        kind=kind.name,
        title=title,
        target=target and target[:TARGET_LENGTH],
        arguments=dict(arguments),
        is_quick=kind.is_quick,
        is_private=kind.is_private,
        once_key=once_key,
        run_id=step and step[0],
        node_number=step and step[1],
    )
    session.add(operation)
    session.flush()
    notify_after_commit(session, DUE)
    return operation


def _refuse_a_flood(session: Session, project: Project) -> None:
    own = select(func.count()).select_from(Operation).filter_by(project_id=project.id, node_number=None)
    if (session.scalar(own.where(Operation.phase.in_(UNFINISHED))) or 0) >= MOST_UNFINISHED:
        raise ThrottledError(
            f"Project {project.name!r} has {MOST_UNFINISHED} unfinished operations. Wait for some, or cancel them.", 10
        )


def visible_operations(session: Session, actor: Actor, project: Project) -> Select[Operation]:
    found = select(Operation).filter_by(project_id=project.id)
    if role_in(session, actor, project.id) == "owner":
        return found
    return found.where(Operation.is_private.is_(False) | (Operation.creator_id == actor.id))


def require_operation(session: Session, actor: Actor, project: Project, uid: str) -> Operation:
    if (found := session.scalar(visible_operations(session, actor, project).filter_by(uid=uid))) is None:
        raise NotFoundError(f"Project {project.name!r} has no operation {uid!r}. One that has ended expires in time.")
    return found


def cancel_operation(session: Session, operation: Operation, message: str) -> bool:
    """False if it had ended. Its process stores nothing more, and is ended a moment later."""
    unfinished = update(Operation).where(Operation.id == operation.id, Operation.phase.in_(UNFINISHED))
    ending = unfinished.values(phase="Cancelled", finished_at=utc_now(), failure=failure_of("cancelled", message))
    is_cancelled = bool(session.connection().execute(ending).rowcount)
    session.refresh(operation)
    notify_after_commit(session, DUE, STEPS)
    return is_cancelled
