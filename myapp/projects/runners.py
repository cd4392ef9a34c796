"""The user as whom a schedule or a study starts runs, long after that user asked for it."""

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, find_actor
from myapp.accounts.models import User
from myapp.errors import ForbiddenError
from myapp.projects.access import role_in


def require_runner_in(session: Session, project_id: int, user_id: int | None, advice: str = "") -> Actor:
    actor = None if user_id is None else find_actor(session, User.id == user_id)
    if actor and role_in(session, actor, project_id) in ("developer", "owner"):
        return actor
    name = username_of(session, user_id)
    fault = f"The runner, {name}, may no longer start runs in the project." if name else "The runner has been deleted."
    raise ForbiddenError(f"{fault} {advice}".rstrip())


def username_of(session: Session, user_id: int | None) -> str | None:
    user = None if user_id is None else session.get(User, user_id)
    return user.username if user else None
