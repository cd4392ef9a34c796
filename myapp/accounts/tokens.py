"""API tokens. They are random and long, so a fast hash protects them as well as a slow one would."""

import hashlib
import secrets
from datetime import datetime

from sqlalchemy import Select, delete, or_, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, find_actor
from myapp.accounts.models import ApiToken, User
from myapp.audit.recording import record_change
from myapp.database import notify_after_commit, utc_now
from myapp.errors import InvalidInputError, NotFoundError, blaming
from myapp.names import check_name
from myapp.wake import ACCESS

_PREFIX = "cy_"  # lets secret scanners recognise a leaked token


def create_token(session: Session, actor: Actor, name: str, expires_at: datetime | None = None) -> tuple[ApiToken, str]:
    """The stored row, and the token itself, which cannot be had again."""
    with blaming("name"):
        check_name("token", name)
    with blaming("expires_at"):
        if expires_at is not None and expires_at <= utc_now():
            raise InvalidInputError("The token would already have expired. Choose a time in the future.")
    secret = _PREFIX + secrets.token_urlsafe(32)
    token = ApiToken(user_id=actor.id, name=name, digest=_digest(secret), hint=secret[:8], expires_at=expires_at)
    session.add(token)
    session.flush()
    record_change(session, actor, "token.create", name, hint=token.hint)
    return token, secret


def own_tokens(actor: Actor) -> Select[ApiToken]:
    return select(ApiToken).where(ApiToken.user_id == actor.id)


def revoke_token(session: Session, actor: Actor, token_id: int) -> None:
    token = session.scalar(own_tokens(actor).where(ApiToken.id == token_id))
    if token is None:
        raise NotFoundError(f"You have no token with the id {token_id}.")
    session.delete(token)
    record_change(session, actor, "token.revoke", token.name, hint=token.hint)
    notify_after_commit(session, ACCESS)


def end_token(session: Session, token_id: int) -> None:
    """For one that the platform made. Its owner may have revoked it already."""
    session.execute(delete(ApiToken).filter_by(id=token_id))
    notify_after_commit(session, ACCESS)


def actor_for_token(session: Session, secret: str) -> Actor | None:
    unexpired = or_(ApiToken.expires_at.is_(None), ApiToken.expires_at > utc_now())
    owner = select(ApiToken.user_id).where(ApiToken.digest == _digest(secret), unexpired)
    return find_actor(session, User.id == owner.scalar_subquery())


def delete_expired_tokens(session: Session) -> None:
    session.execute(delete(ApiToken).where(ApiToken.expires_at <= utc_now()))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
