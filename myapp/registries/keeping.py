"""Registering, changing and removing registries."""

import ssl

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, require_admin
from myapp.audit.recording import record_change
from myapp.cipher import Cipher
from myapp.database import notify_after_commit, utc_now
from myapp.engine.diagnosis import excerpt
from myapp.errors import AlreadyExistsError, InvalidInputError, NotFoundError, blaming
from myapp.names import check_name
from myapp.projects.access import require_project
from myapp.registries.models import Registry
from myapp.registries.references import HOST, REPOSITORY, canonical_host, is_host
from myapp.registries.views import NewRegistry, RegistryChange, RegistryLogin
from myapp.wake import DRIVERS


def require_registry(session: Session, actor: Actor, name: str) -> Registry:
    require_admin(actor, "manage registries")
    if (registry := session.scalar(select(Registry).filter_by(name=name))) is None:
        raise NotFoundError(f"There is no registry {excerpt(name)!r}.")
    return registry


def add_registry(session: Session, cipher: Cipher, actor: Actor, new: NewRegistry) -> Registry:
    require_admin(actor, "register a registry")
    with blaming("name"):
        check_name("registry", new.name)
    with blaming("host"):
        registry = Registry(name=new.name, host=_checked_host(new.host))
    _apply(session, cipher, actor, registry, new, set(RegistryChange.model_fields))
    try:
        with session.begin_nested():
            session.add(registry)
    except IntegrityError:
        if other := session.scalar(select(Registry.name).filter_by(host=registry.host)):
            with blaming("host"):
                raise AlreadyExistsError(f"{registry.host} is registered already, as {other!r}.") from None
        with blaming("name"):
            raise AlreadyExistsError(f"There is a registry {new.name!r} already.") from None
    record_change(session, actor, "registry.create", new.name, host=registry.host, writable=registry.writable)
    return registry


def change_registry(session: Session, cipher: Cipher, actor: Actor, name: str, change: RegistryChange) -> Registry:
    registry = require_registry(session, actor, name)
    session.refresh(registry, with_for_update=True)
    _apply(session, cipher, actor, registry, change, change.model_fields_set)
    record_change(session, actor, "registry.update", name, fields=sorted(change.model_fields_set))
    return registry


def remove_registry(session: Session, actor: Actor, name: str) -> None:
    """Its images stay in it, and in the catalogues."""
    session.delete(require_registry(session, actor, name))
    record_change(session, actor, "registry.delete", name)
    notify_after_commit(session, DRIVERS)


def _apply(
    session: Session, cipher: Cipher, actor: Actor, registry: Registry, change: RegistryChange, given: set[str]
) -> None:
    if "prefix" in given:
        with blaming("prefix"):
            registry.prefix = _checked_prefix(change.prefix)
    if "push_login" in given:
        with blaming("push_login"):
            registry.push_username, registry.encrypted_push_password = _stored(cipher, change.push_login)
    if "pull_login" in given:
        with blaming("pull_login"):
            registry.pull_username, registry.encrypted_pull_password = _stored(cipher, change.pull_login)
    if "ca_certificate" in given:
        with blaming("ca_certificate"):
            registry.ca_certificate = _checked_certificate(change.ca_certificate)
    for flag in given & {"plain_http", "all_projects"}:
        setattr(registry, flag, getattr(change, flag))
    if "projects" in given:
        with blaming("projects"):
            registry.projects = [require_project(session, actor, each) for each in sorted(set(change.projects))]
    push, pull = (
        each and cipher.decrypt(each) for each in (registry.encrypted_push_password, registry.encrypted_pull_password)
    )
    if push and push == pull:
        with blaming("pull_login"):
            raise InvalidInputError(
                "The pull login has the password of the push login. Developers can read the pull login, and could "
                "then overwrite every project's images. Make a second login in the registry that may only read."
            )
    registry.updated_at, registry.findings, registry.checked_at = utc_now(), None, None
    notify_after_commit(session, DRIVERS)


def _checked_host(typed: str) -> str:
    host = canonical_host(typed.strip())
    match = HOST.fullmatch(host)
    if not match or not is_host(host) or not 0 < int(match["port"] or 1) < 65_536:
        raise InvalidInputError(
            "A registry's host has a dot or a port, and no scheme, login or path, as in registry.example.org or "
            "registry:5000."
        )
    return host


def _checked_prefix(typed: str) -> str:
    if not REPOSITORY.fullmatch(prefix := typed.strip("/")):
        raise InvalidInputError(
            "A prefix has small letters and digits, with `.`, `_`, `-` or `/` between them, as in `cubeyard`."
        )
    return prefix


def _stored(cipher: Cipher, login: RegistryLogin | None) -> tuple[str | None, str | None]:
    if login is None:
        return None, None
    if ":" in login.username:
        raise InvalidInputError("A registry's user name cannot hold a colon.")
    return login.username, cipher.encrypt(login.password.encode())


def _checked_certificate(text: str | None) -> str | None:
    if not text or not text.strip():
        return None
    if "PRIVATE KEY" in text:
        raise InvalidInputError("This holds a private key. Give only the authority's certificate.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except (ssl.SSLError, TypeError, ValueError):
        raise InvalidInputError("This is no certificate in PEM, which has a line BEGIN CERTIFICATE.") from None
    return text
