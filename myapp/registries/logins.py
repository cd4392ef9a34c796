"""Which registries a project may use, and the logins with which its images are pulled."""

import base64
import json
from dataclasses import dataclass, field

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.cipher import Cipher
from myapp.registries.models import Registry, RegistryGrant
from myapp.registries.references import DOCKER_HUB

_DOCKER_HUB_KEY = "https://index.docker.io/v1/"


@dataclass(frozen=True)
class Access:
    """A registry, and one way into it."""

    host: str
    username: str | None
    password: str | None = field(repr=False)
    plain_http: bool
    ca_certificate: str | None = field(repr=False)

    @property
    def basic(self) -> str | None:
        return self.username and base64.b64encode(f"{self.username}:{self.password}".encode()).decode()


def registries_of(project_id: int) -> Select[Registry]:
    granted = select(RegistryGrant.registry_id).filter_by(project_id=project_id)
    return select(Registry).where(Registry.all_projects | Registry.id.in_(granted))


def reading(cipher: Cipher, registry: Registry) -> Access:
    return _access(cipher, registry, registry.pull_username, registry.encrypted_pull_password)


def writing(cipher: Cipher, registry: Registry) -> Access:
    """For the platform's own requests alone."""
    return _access(cipher, registry, registry.push_username, registry.encrypted_push_password)


def pull_access(session: Session, cipher: Cipher, project_id: int) -> list[Access]:
    return [reading(cipher, each) for each in session.scalars(registries_of(project_id).order_by(Registry.id))]


def pull_config(session: Session, cipher: Cipher, project_id: int) -> bytes | None:
    """In the format of Docker's config.json, or None if no pull needs a login."""
    logins = {
        _DOCKER_HUB_KEY if each.host == DOCKER_HUB else each.host: {"auth": each.basic}
        for each in pull_access(session, cipher, project_id)
        if each.basic
    }
    return json.dumps({"auths": logins}).encode() if logins else None


def pull_stamp(session: Session, project_id: int) -> list[tuple[object, ...]]:
    """Changes whenever `pull_config` does."""
    versions = registries_of(project_id).with_only_columns(Registry.host, Registry.updated_at)
    return [tuple(row) for row in session.execute(versions)]


def _access(cipher: Cipher, registry: Registry, username: str | None, encrypted: str | None) -> Access:
    password = None if encrypted is None else cipher.decrypt(encrypted).decode()
    return Access(registry.host, username, password, registry.plain_http, registry.ca_certificate)
