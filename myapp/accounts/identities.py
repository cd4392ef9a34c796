"""Which account a directory or an OAuth provider may open."""

import hashlib

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.accounts.models import OAuthIdentity, User
from myapp.errors import ForbiddenError

_PROVIDER_LENGTH = 255


def is_local(session: Session, user_id: int) -> bool:
    """Only its own password opens such an account. Otherwise whoever is called `admin` elsewhere would be one here."""
    return session.get_one(User, user_id).has_password or user_id == session.scalar(select(func.min(User.id)))


def known_name(session: Session, provider: str, subject: str) -> str | None:
    """The user name of someone who has come through this provider before, whatever it calls them now."""
    return session.scalar(select(User.username).join(OAuthIdentity).filter_by(digest=_digest(provider, subject)))


def require_claimable(session: Session, user_id: int, provider: str, subject: str) -> None:
    own = select(OAuthIdentity.digest).filter_by(user_id=user_id, provider=provider[:_PROVIDER_LENGTH])
    if is_local(session, user_id) or session.scalar(own) not in (None, _digest(provider, subject)):
        raise ForbiddenError("Another account here already has your user name. Ask an admin to rename it.")


def remember(session: Session, user_id: int, provider: str, subject: str) -> None:
    session.merge(
        OAuthIdentity(digest=_digest(provider, subject), provider=provider[:_PROVIDER_LENGTH], user_id=user_id)
    )


def _digest(provider: str, subject: str) -> str:
    return hashlib.sha256(f"{provider}\n{subject}".encode(errors="replace")).hexdigest()
