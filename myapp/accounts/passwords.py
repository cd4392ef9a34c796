"""Local passwords. A new one ends the user's other browser sessions."""

import secrets
from datetime import datetime

from sqlalchemy.orm import Session

from myapp.accounts import throttling
from myapp.accounts.actors import Actor
from myapp.accounts.models import User
from myapp.accounts.sessions import end_sessions
from myapp.audit.recording import record_change
from myapp.database import Database
from myapp.errors import ConflictError, InvalidInputError, blaming

SHORTEST, LONGEST = 8, 1024


def has_password(session: Session, actor: Actor) -> bool:
    return session.get_one(User, actor.id).has_password


def random_password() -> str:
    """Letters and digits only, so that a double click selects it."""
    return secrets.token_hex(12)


def check_password(password: str) -> None:
    if not SHORTEST <= len(password) <= LONGEST:
        raise InvalidInputError(f"A password needs {SHORTEST} to {LONGEST} characters; this one has {len(password)}.")
    if not password.strip("\0").strip():
        raise InvalidInputError("A password cannot be blank.")


def hash_password(password: str) -> str:
    from werkzeug.security import generate_password_hash

    return generate_password_hash(password)


def set_password(session: Session, actor: Actor, password: str) -> None:
    """The actor's own, with no questions asked: for whoever can open the home folder."""
    store_password(session, actor, session.get_one(User, actor.id), hash_password(password))


def store_password(session: Session, actor: Actor, user: User, hashed: str) -> None:
    user.password = hashed
    end_sessions(session, user.id, keep=actor.session_key)
    throttling.forgive(session, user.username)
    record_change(session, actor, "user.password", user.username)


def change_own_password(database: Database, actor: Actor, current: str, new: str, now: datetime) -> None:
    """Hashing is slow, so this opens transactions of its own around it."""
    from werkzeug.security import check_password_hash

    with database.read() as session:
        user = session.get_one(User, actor.id)
    if not user.has_password:
        raise ConflictError("You sign in through your organisation, so change your password there.")
    with blaming("new_password"):
        check_password(new)
    with blaming("current_password"):
        # Or a stolen token or session could guess the password at leisure.
        attempt = throttling.begin_attempt(database, actor.username, f"user {actor.id}", now)
        if not check_password_hash(user.password or "", current):
            raise InvalidInputError("The current password is wrong.")
    hashed = hash_password(new)
    with database.write() as session:
        throttling.record_success(session, attempt)
        store_password(session, actor, session.get_one(User, actor.id), hashed)
