"""Who is acting. Logic takes an `Actor` and a session, whichever entry point called it."""

from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, select, union
from sqlalchemy.orm import Session

from myapp.accounts.models import ADMIN_ROLE, GroupRole, Role, User, UserGroup, UserRole
from myapp.errors import ConflictError, ForbiddenError


@dataclass(frozen=True)
class Actor:
    id: int
    username: str
    is_admin: bool
    session_key: str | None = field(default=None, compare=False, repr=False)
    """The browser session through which they act, if any."""


_ADMIN_ROLE_ID = select(Role.id).where(Role.name == ADMIN_ROLE).scalar_subquery()
IS_ADMIN = User.id.in_(
    union(
        select(UserRole.user_id).where(UserRole.role_id == _ADMIN_ROLE_ID),
        select(UserGroup.user_id).where(UserGroup.group_id == GroupRole.group_id, GroupRole.role_id == _ADMIN_ROLE_ID),
    )
)


def find_actor(session: Session, condition: ColumnElement[bool]) -> Actor | None:
    """The oldest active user who meets the condition."""
    query = select(User.id, User.username, IS_ADMIN).where(User.active.is_(True), condition).order_by(User.id).limit(1)
    row = session.execute(query).first()
    return None if row is None else Actor(row[0], row[1], bool(row[2]))


def home_admin(session: Session) -> Actor:
    """As whom commands act when they open the home folder themselves."""
    admin = find_actor(session, IS_ADMIN)
    if admin is None:
        raise ConflictError(f"No active user has the role {ADMIN_ROLE}. Give it to one in the database's ab_user_role.")
    return admin


def require_admin(actor: Actor, action: str) -> None:
    if not actor.is_admin:
        raise ForbiddenError(f"Only an admin may {action}.")
