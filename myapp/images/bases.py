"""Reads base images, from the registries that a project may use and with no more rights than it has."""

import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ValidationError

from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, InvalidInputError
from myapp.home import Installation
from myapp.registries import logins
from myapp.registries.client.connection import Connection
from myapp.registries.client.manifests import Descriptor, Format, Manifest, Platform
from myapp.registries.client.repositories import MOST_DOCUMENT_BYTES, Repository
from myapp.registries.models import Registry
from myapp.registries.references import Reference, parse_reference

_USUAL_VARIANTS = {"amd64": "v1", "arm64": "v8", "arm": "v7"}


@dataclass(frozen=True)
class Base:
    reference: Reference
    """With the digest of an index, if it has one."""
    digest: str
    """Of the platform's own manifest."""
    format: Format
    layers: list[Descriptor]
    config: dict[str, Any]
    platform: Platform


class _RootFs(BaseModel):
    diff_ids: list[str] = []


class _Config(Platform):
    """The parts that a save relies on."""

    rootfs: _RootFs
    config: dict[str, Any] | None = None
    history: list[dict[str, Any]] | None = None


def pin(installation: Installation, project_id: int, reference: str) -> str:
    """The name with the digest that it has now, so that what runs is what a layer is put on."""
    return str(read_base(installation, project_id, reference).reference)


def read_base(installation: Installation, project_id: int, pinned: str, architecture: str | None = None) -> Base:
    """Of an index, the image for an architecture such as `arm64` or `arm/v7`. Without one, `amd64` is preferred."""
    reference = parse_reference(pinned)
    with readable(installation, project_id, reference) as repository:
        digest, manifest = _manifest(repository, reference)
        reference = replace(reference, digest=digest)
        if manifest.manifests is not None:
            chosen = _choose(reference, manifest, architecture)
            digest, manifest = _manifest(repository, replace(reference, digest=chosen.digest))
        if manifest.config is None or manifest.format is None or manifest.config.size > MOST_DOCUMENT_BYTES:
            raise InvalidInputError(f"{pinned} is not a container image in OCI's format or in Docker's second.")
        data = b"".join(repository.blocks(manifest.config))
    try:
        known = _Config.model_validate_json(data)
    except ValidationError:
        known = None
    if known is None or len(known.rootfs.diff_ids) != len(manifest.layers):
        raise InvalidInputError(f"The configuration of {pinned} is damaged. Choose another image.")
    if known.os != "linux":
        raise InvalidInputError(f"{pinned} is an image for {excerpt(known.os)!r}, and only Linux is supported.")
    return Base(reference, digest, manifest.format, manifest.layers, json.loads(data), known)


@contextmanager
def readable(installation: Installation, project_id: int, reference: Reference) -> Iterator[Repository]:
    """The push login may read much that the project should not, so it serves only for the project's own."""
    registry = registry_for(installation, project_id, reference)
    is_own = registry.writable and reference.repository.startswith(f"{registry.folder_of(project_id)}/")
    if registry.writable and not is_own and re.match(rf"{re.escape(registry.prefix)}/p\d+/", reference.repository):
        raise InvalidInputError(f"{reference} belongs to another project.")
    access = (logins.writing if is_own else logins.reading)(installation.cipher, registry)
    with closing(Connection(access)) as connection:
        yield Repository(connection, reference.repository)


def registry_for(installation: Installation, project_id: int, reference: Reference) -> Registry:
    with installation.database.read() as session:
        usable = session.scalars(logins.registries_of(project_id).order_by(Registry.id)).all()
    if found := next((each for each in usable if each.host == reference.host), None):
        return found
    others = f" It may use: {', '.join(each.host for each in usable)}." if usable else ""
    raise ConflictError(
        f"{reference} is in {reference.host}, which is not a registry that this project may use.{others} An admin can "
        "register that host, a public one without a login, or you can push the image to a registered one."
    )


def _manifest(repository: Repository, reference: Reference) -> tuple[str, Manifest]:
    if (found := repository.manifest(reference.version)) is None:
        raise InvalidInputError(f"The registry has no image {reference}. Check its name and its tag.")
    return found


def _choose(reference: Reference, index: Manifest, architecture: str | None) -> Descriptor:
    offered = index.for_linux()
    name, _, variant = (architecture or "amd64").partition("/")
    wanted = variant or _USUAL_VARIANTS.get(name, "")
    fitting = [(platform, each) for platform, each in offered if platform.architecture == name]
    if fitting:
        return min(fitting, key=lambda pair: (pair[0].variant != wanted, bool(pair[0].variant)))[1]
    if offered and (architecture is None or len(offered) == 1):
        return offered[0][1]
    platforms = ", ".join(str(platform) for platform, _ in offered) or "no Linux"
    raise InvalidInputError(f"{reference} is not made for {name}, but for {excerpt(platforms)}.")
