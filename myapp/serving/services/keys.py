"""A service's API keys. They are random and long, so a fast hash protects them as well as a slow one would."""

import hashlib
import secrets

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.database import utc_now
from myapp.engine.diagnosis import excerpt
from myapp.errors import AlreadyExistsError, ConflictError, InvalidInputError, NotFoundError, blaming
from myapp.names import check_name
from myapp.serving.models import Service, ServiceKey
from myapp.serving.services.inputs import NewServiceKey
from myapp.serving.services.telling import announce

MOST_KEYS = 100
FIRST_KEY = "default"
_PREFIX = "cys_"  # lets secret scanners recognise a leaked key


def create_key(session: Session, actor: Actor, service: Service, given: NewServiceKey) -> tuple[ServiceKey, str]:
    """The stored row, and the key itself, which cannot be had again. The caller has locked the service."""
    with blaming("name"):
        check_name("key", given.name)
        if _named(session, service, given.name):
            raise AlreadyExistsError(f"Service {service.name!r} already has a key {given.name!r}. Choose another name.")
    with blaming("expires_at"):
        if given.expires_at is not None and given.expires_at <= utc_now():
            raise InvalidInputError("The key would already have expired. Choose a time in the future.")
    if session.execute(select(func.count()).where(ServiceKey.service_id == service.id)).scalar_one() >= MOST_KEYS:
        raise ConflictError(f"Service {service.name!r} has {MOST_KEYS} keys. Revoke some first.")
    secret = _PREFIX + secrets.token_urlsafe(32)
    digest = hashlib.sha256(secret.encode()).hexdigest()
    key = ServiceKey(service_id=service.id, digest=digest, hint=secret[-4:], creator_id=actor.id, **given.model_dump())
    session.add(key)
    session.flush()
    announce(session, actor, "create_key", service, key=key.name)
    return key, secret


def revoke_key(session: Session, actor: Actor, service: Service, name: str) -> None:
    if (key := _named(session, service, name)) is None:
        raise NotFoundError(f"Service {service.name!r} has no key {excerpt(name)!r}.")
    session.delete(key)
    announce(session, actor, "revoke_key", service, key=key.name)


def _named(session: Session, service: Service, name: str) -> ServiceKey | None:
    return session.scalar(select(ServiceKey).filter_by(service_id=service.id, name=name))
