"""Which folder is whose. Stored data depends on these names, and the ids in them are never used again."""

from sqlalchemy.orm import Session

from myapp.accounts.actors import find_actor
from myapp.accounts.models import User
from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE, WorkspaceMount
from myapp.projects.access import role_in


def shared_folder(project_id: int) -> str:
    return f"shared/{project_id}"


def private_folder(user_id: int) -> str:
    return f"private/{user_id}"


def mounts_for_run(session: Session, project_id: int, creator_id: int | None) -> tuple[WorkspaceMount, ...]:
    """Whoever retries or approves a run, it has its creator's folder: but not once the creator has left the project."""
    creator = None if creator_id is None else find_actor(session, User.id == creator_id)
    private = private_folder(creator.id) if creator and role_in(session, creator, project_id) else None
    return WorkspaceMount(PRIVATE_WORKSPACE, private), WorkspaceMount(SHARED_WORKSPACE, shared_folder(project_id))
