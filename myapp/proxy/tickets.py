"""How a browser proves who it is on a workload's own host, which the platform's cookie does not reach."""

import hashlib
import hmac
import secrets
from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from myapp.database import utc_now
from myapp.errors import ForbiddenError
from myapp.proxy.models import HostTicket

LIFETIME = timedelta(seconds=60)


def issue_ticket(session: Session, uid: str, session_key: str) -> str:
    session.execute(delete(HostTicket).where(HostTicket.created_at <= utc_now() - LIFETIME))
    ticket = secrets.token_urlsafe(32)
    session.add(HostTicket(digest=_digest(uid, ticket), session_key=session_key))
    return ticket


def redeem_ticket(session: Session, uid: str, ticket: str) -> str:
    """The key of the session that it was issued to."""
    found = session.get(HostTicket, _digest(uid, ticket), with_for_update=True)
    if found is None or found.created_at <= utc_now() - LIFETIME:
        raise ForbiddenError("This link has been used or has expired. Open the workload again from the studio.")
    session.delete(found)
    return found.session_key


def _digest(uid: str, ticket: str) -> str:
    return hashlib.sha256(f"{uid} {ticket}".encode()).hexdigest()


def host_cookie(signing_key: str, uid: str, session_key: str) -> str:
    """It opens that workload alone, and only while the session lasts."""
    signature = hmac.new(f"host cookie {signing_key}".encode(), f"{uid} {session_key}".encode(), "sha256")
    return f"{session_key}.{signature.hexdigest()}"


def session_key_in(signing_key: str, uid: str, cookie: str) -> str | None:
    key = cookie.partition(".")[0]
    return key if hmac.compare_digest(cookie.encode(), host_cookie(signing_key, uid, key).encode()) else None
