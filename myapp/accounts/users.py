"""Adding, changing and removing users."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import TypeVar

from sqlalchemy import func, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import IS_ADMIN, Actor, require_admin
from myapp.accounts.models import ADMIN_ROLE, NO_PASSWORD, Group, Role, User
from myapp.accounts.passwords import check_password, hash_password, store_password
from myapp.accounts.sessions import end_sessions
from myapp.audit.models import AuditEntry
from myapp.audit.recording import record_change
from myapp.database import notify_after_commit
from myapp.errors import ConflictError, InvalidInputError, blaming
from myapp.wake import ACCESS

Row = TypeVar("Row", User, Role, Group)
USERNAME_LENGTH, PERSONAL_NAME_LENGTH, EMAIL_LENGTH = 128, 64, 320  # Flask-AppBuilder's columns


@dataclass(frozen=True)
class UserDetails:
    username: str
    first_name: str
    last_name: str
    email: str
    active: bool
    roles: Sequence[int]
    groups: Sequence[int]


def create_user(session: Session, actor: Actor, details: UserDetails, password: str | None) -> User:
    """Without a password, the user signs in through LDAP or OAuth."""
    require_admin(actor, "add users")
    if password is not None:
        with blaming("password"):
            check_password(password)
    user = User(password=NO_PASSWORD if password is None else hash_password(password))
    _fill(session, user, details)
    record_change(session, actor, "user.create", user.username, None, **_described(user))
    return user


def update_user(session: Session, actor: Actor, user: User, details: UserDetails) -> None:
    require_admin(actor, "change users")
    before = {"username": user.username, **_described(user)}
    with keeping_an_admin(session):
        _fill(session, user, details)
    if not user.active:
        end_sessions(session, user.id)  # or reactivating would bring them back
    after = {"username": user.username, **_described(user)}
    if changes := {key: {"from": before[key], "to": value} for key, value in after.items() if value != before[key]}:
        record_change(session, actor, "user.update", user.username, None, **changes)


def reset_password(session: Session, actor: Actor, user: User, password: str) -> None:
    require_admin(actor, "set users' passwords")
    with blaming("password"):
        check_password(password)
    store_password(session, actor, user, hash_password(password))


def delete_user(session: Session, actor: Actor, user: User) -> None:
    """Only one who was never here. SQLite gives the id, and all that is filed under it, to the next new user."""
    require_admin(actor, "delete users")
    acted = select(AuditEntry.id).where(AuditEntry.user_id == user.id, AuditEntry.action.not_like("sign_in.%"))
    refusal = ConflictError(f"{user.username!r} has used Cubeyard, and their work keeps their name. Deactivate them.")
    if user.login_count or user.id == actor.id or session.scalar(acted.limit(1)):
        raise refusal
    try:
        with keeping_an_admin(session):
            session.delete(user)
    except IntegrityError:
        raise refusal from None
    session.execute(update(AuditEntry).filter_by(user_id=user.id).values(user_id=None))  # strangers' failed sign-ins
    record_change(session, actor, "user.delete", user.username)


def rename_self(session: Session, actor: Actor, first_name: str, last_name: str) -> User:
    user = session.get_one(User, actor.id)
    user.first_name = checked_line("first_name", first_name, PERSONAL_NAME_LENGTH)
    user.last_name = checked_line("last_name", last_name, PERSONAL_NAME_LENGTH)
    record_change(session, actor, "user.update", user.username, first_name=user.first_name, last_name=user.last_name)
    return user


@contextmanager
def keeping_an_admin(session: Session) -> Iterator[None]:
    """Around a change of who has which rights. The last admin with a password is the way in when all else fails."""
    session.execute(select(Role.id).filter_by(name=ADMIN_ROLE).with_for_update())  # or two could demote each other
    admins = select(User).where(User.active.is_(True), IS_ADMIN)
    had_local = any(admin.has_password for admin in session.scalars(admins))
    yield
    session.flush()
    if not any(admin.has_password or not had_local for admin in session.scalars(admins)):
        raise ConflictError("This would leave no active admin with a password. Make someone else an admin first.")
    notify_after_commit(session, ACCESS)


def checked_line(field: str, text: str, longest: int, *, required: bool = False) -> str:
    text = text.strip()
    with blaming(field):
        if required and not text:
            raise InvalidInputError("This cannot be empty.")
        if len(text) > longest:
            raise InvalidInputError(f"This may have {longest} characters, and it has {len(text)}.")
        if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in text):
            raise InvalidInputError("This cannot hold line breaks or control characters.")
    return text


def rows_with_ids(session: Session, model: type[Row], ids: Sequence[int]) -> list[Row]:
    return list(session.scalars(select(model).where(model.id.in_(ids))))


def _fill(session: Session, user: User, details: UserDetails) -> None:
    lengths = {
        "username": USERNAME_LENGTH,
        "first_name": PERSONAL_NAME_LENGTH,
        "last_name": PERSONAL_NAME_LENGTH,
        "email": EMAIL_LENGTH,
    }
    given = asdict(details)
    texts = {name: checked_line(name, given[name], most, required=name == "username") for name, most in lengths.items()}
    with blaming("username"):
        if texts["username"] != user.username and {".", ".."} & set(texts["username"].split("/")):
            raise InvalidInputError("A user name cannot be . or .., since it appears in addresses.")
    with blaming("email"):
        if texts["email"] != user.email and not re.fullmatch(r"[^@\s]+@[^@\s]+", texts["email"]):
            raise InvalidInputError("An email address looks like name@example.org.")
    for column in (User.username, User.email):  # signing in ignores case
        taken = select(User.id).where(func.lower(column) == func.lower(texts[column.key]), User.id != (user.id or 0))
        with blaming(column.key):
            if texts[column.key] != getattr(user, column.key) and session.scalar(taken.limit(1)):
                raise ConflictError(f"Another user already has {texts[column.key]!r}.")
    roles, groups = rows_with_ids(session, Role, details.roles), rows_with_ids(session, Group, details.groups)
    with blaming("roles"):
        if not roles and not groups:
            raise InvalidInputError("Give the user a role or a group.")
    session.add(user)
    for name, text in texts.items():
        setattr(user, name, text)
    user.active, user.roles, user.groups = details.active, roles, groups
    session.flush()


def _described(user: User) -> dict[str, object]:
    return {
        "name": user.full_name,
        "email": user.email,
        "active": bool(user.active),
        "roles": sorted(role.name for role in user.roles),
        "groups": sorted(group.name for group in user.groups),
    }
