"""Browser sessions. The signed cookie holds only a key, so deleting the row ends the session everywhere."""

import secrets
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, find_actor
from myapp.accounts.models import BrowserSession, User
from myapp.database import notify_after_commit, utc_now
from myapp.wake import ACCESS

LIFETIME = timedelta(days=14)


def open_session(session: Session, user_id: int) -> str:
    session.execute(delete(BrowserSession).where(BrowserSession.created_at <= utc_now() - LIFETIME))
    key = secrets.token_hex(16)
    session.add(BrowserSession(id=key, user_id=user_id))
    return key


def actor_for_session(session: Session, key: str) -> Actor | None:
    alive = BrowserSession.created_at > utc_now() - LIFETIME
    owner = select(BrowserSession.user_id).where(BrowserSession.id == key, alive)
    actor = find_actor(session, User.id == owner.scalar_subquery())
    return actor and replace(actor, session_key=key)


def end_session(session: Session, key: str) -> None:
    session.execute(delete(BrowserSession).where(BrowserSession.id == key))
    notify_after_commit(session, ACCESS)


def end_sessions(session: Session, user_id: int, keep: str | None = None) -> None:
    session.execute(delete(BrowserSession).where(BrowserSession.user_id == user_id, BrowserSession.id != (keep or "")))
    notify_after_commit(session, ACCESS)
