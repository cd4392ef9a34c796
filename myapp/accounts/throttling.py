"""Limits on guessing passwords. They are counted in the database, so they hold across processes and restarts."""

import hashlib
import ipaddress
import math
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from myapp.accounts.models import SignInAttempt
from myapp.database import Database
from myapp.errors import ThrottledError

WINDOW = timedelta(minutes=15)
FAMILIAR_FOR = timedelta(days=90)
PER_NAME_AND_ADDRESS = 5
PER_ADDRESS = 30
PER_NAME = 20
"""From all addresses together. It spares those from which the user has signed in, so a stranger locks nobody out."""

_FAILED = SignInAttempt.succeeded.is_(False)


class TooManyAttemptsError(ThrottledError):
    def __init__(self, wait: timedelta, *, is_first: bool) -> None:
        seconds = max(1, math.ceil(wait.total_seconds()))
        self.minutes = math.ceil(seconds / 60)
        self.is_first = is_first
        """Whether this is the first refusal since the limit was reached."""
        unit = "minute" if self.minutes == 1 else "minutes"
        super().__init__(f"Too many wrong passwords were tried. Try again in {self.minutes} {unit}.", seconds)


@dataclass(frozen=True)
class _Block:
    attempt_id: int
    until: datetime
    reported: bool


def begin_attempt(database: Database, name: str, address: str, now: datetime) -> SignInAttempt:
    """Count a failure before the password is checked, so that guesses sent at once cannot pass a limit together."""
    attempt = SignInAttempt(name_digest=_digest(name), network=_network(address), at=now)
    with database.read() as session:  # a flood that is being refused must not queue for the write lock
        block = _block(session, attempt)
    if block is None:
        with database.write() as session:
            session.execute(delete(SignInAttempt).where(_FAILED, SignInAttempt.at <= now - WINDOW))
            session.add(attempt)
        with database.read() as session:
            block = _block(session, attempt, SignInAttempt.id < attempt.id)
        if block is None:
            return attempt
        withdraw_attempt(database, attempt)
    raise TooManyAttemptsError(block.until - now, is_first=not block.reported and _report(database, block))


def withdraw_attempt(database: Database, attempt: SignInAttempt) -> None:
    """For an attempt whose password was never judged."""
    with database.write() as session:
        session.execute(delete(SignInAttempt).where(SignInAttempt.id == attempt.id))


def record_success(session: Session, attempt: SignInAttempt) -> None:
    """Forgive this address's failures under this name, and remember the address."""
    pair = (SignInAttempt.name_digest == attempt.name_digest) & (SignInAttempt.network == attempt.network)
    session.execute(delete(SignInAttempt).where(pair | (SignInAttempt.at <= attempt.at - FAMILIAR_FOR)))
    session.add(SignInAttempt(name_digest=attempt.name_digest, network=attempt.network, at=attempt.at, succeeded=True))


def forgive(session: Session, name: str) -> None:
    session.execute(delete(SignInAttempt).where(_FAILED, SignInAttempt.name_digest == _digest(name)))


def _block(session: Session, attempt: SignInAttempt, *among: ColumnElement[bool]) -> _Block | None:
    """The limit that lasts longest, of those that are reached."""
    name, network = SignInAttempt.name_digest == attempt.name_digest, SignInAttempt.network == attempt.network
    limits = [(name & network, PER_NAME_AND_ADDRESS), (network, PER_ADDRESS)]
    familiar = select(SignInAttempt.id).where(name, network, ~_FAILED, SignInAttempt.at > attempt.at - FAMILIAR_FOR)
    if session.scalar(familiar.limit(1)) is None:
        limits.append((name, PER_NAME))
    recent = select(SignInAttempt).where(_FAILED, SignInAttempt.at > attempt.at - WINDOW, *among)
    newest_first = recent.order_by(SignInAttempt.at.desc(), SignInAttempt.id.desc())
    deciding = [session.scalar(newest_first.where(which).offset(limit - 1).limit(1)) for which, limit in limits]
    blocks = [_Block(each.id, each.at + WINDOW, each.reported) for each in deciding if each]
    return max(blocks, key=lambda block: block.until, default=None)


def _report(database: Database, block: _Block) -> bool:
    unreported = update(SignInAttempt).filter_by(id=block.attempt_id, reported=False)
    with database.write() as session:
        return session.connection().execute(unreported.values(reported=True)).rowcount == 1


def _digest(name: str) -> str:
    """Directories ignore case, width and spaces in a name. People also type their password there, hence the hash."""
    folded = "".join(unicodedata.normalize("NFKC", name).casefold().split())
    return hashlib.sha256(folded.encode(errors="replace")).hexdigest()


def _network(address: str) -> str:
    """One subscriber of IPv6 has a whole /64."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address[:64]
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
    return str(parsed)
