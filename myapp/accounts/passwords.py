"""The admin's first password. Later changes are made in the admin console."""

import secrets

from sqlalchemy import update
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.accounts.models import NO_PASSWORD, User


def has_password(session: Session, actor: Actor) -> bool:
    return session.get_one(User, actor.id).password not in (None, NO_PASSWORD)


def random_password() -> str:
    """Letters and digits only, so that a double click selects it."""
    return secrets.token_hex(12)


def set_password(session: Session, actor: Actor, password: str) -> None:
    from werkzeug.security import generate_password_hash

    session.execute(update(User).where(User.id == actor.id).values(password=generate_password_hash(password)))
