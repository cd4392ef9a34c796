"""Which folder is whose. Stored data depends on these names."""

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import find_actor
from myapp.accounts.models import User
from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE, WorkspaceMount
from myapp.projects.access import role_in
from myapp.workspaces.models import PrivateWorkspace


def shared_folder(project_id: int) -> str:
    return f"shared/{project_id}"


def find_private_folder(session: Session, user_id: int) -> str | None:
    number = session.scalar(select(PrivateWorkspace.id).filter_by(user_id=user_id))
    return None if number is None else f"private/{number}"


def ensure_private_folder(session: Session, user_id: int) -> str:
    while (folder := find_private_folder(session, user_id)) is None:
        try:
            with session.begin_nested():
                session.add(PrivateWorkspace(user_id=user_id))
        except IntegrityError:
            if find_private_folder(session, user_id) is None:  # not a race with the user's other request
                raise
    return folder


def mounts_for_run(session: Session, project_id: int, creator_id: int | None) -> tuple[WorkspaceMount, ...]:
    """Whoever retries or approves a run, it has its creator's folder: but not once the creator has left the project."""
    creator = None if creator_id is None else find_actor(session, User.id == creator_id)
    private = ensure_private_folder(session, creator.id) if creator and role_in(session, creator, project_id) else None
    return WorkspaceMount(PRIVATE_WORKSPACE, private), WorkspaceMount(SHARED_WORKSPACE, shared_folder(project_id))
