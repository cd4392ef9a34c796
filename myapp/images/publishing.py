"""Pushes a base image with one more layer, under a tag that nothing else has."""

import copy
import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from cubeyard.wording import size_text
from myapp.database import utc_now
from myapp.errors import ConflictError
from myapp.images.bases import Base, readable, registry_for
from myapp.images.builds import end_build, tag_taken
from myapp.images.jobs import Job
from myapp.images.layers.packing import Layer
from myapp.registries import logins
from myapp.registries.client.connection import Body, Connection
from myapp.registries.client.manifests import OCI, Descriptor, described
from myapp.registries.client.repositories import Repository
from myapp.registries.references import parse_reference

MOST_LAYERS = 125
"""Docker's limit, and about what the kernel's overlay mounts take."""

Amend = Callable[[dict[str, Any]], None]
"""Changes the `config` object of an image's configuration."""


@dataclass(frozen=True)
class Assembled:
    base: Base
    layer: Layer | None
    config: bytes

    @property
    def layers(self) -> list[Descriptor]:
        own = self.layer and Descriptor(
            mediaType=self.base.format.layer, digest=self.layer.digest, size=self.layer.size
        )
        return [*self.base.layers, own] if own else self.base.layers

    @property
    def manifest(self) -> bytes:
        base = self.base
        document = {
            "schemaVersion": 2,
            "mediaType": base.format.manifest,
            "config": described(base.format.config, self.config).model_dump(exclude_none=True),
            "layers": [each.model_dump(exclude_none=True) for each in self.layers],
        }
        if base.format is OCI:
            document["annotations"] = {
                "org.opencontainers.image.base.name": str(base.reference),
                "org.opencontainers.image.base.digest": base.digest,
            }
        return _encoded(document)


def assemble(base: Base, layer: Layer | None, created_by: str, amend: Amend | None, outdated: list[str]) -> Assembled:
    """The configuration is the base's, without its `outdated` variables. Nothing of the running container enters it."""
    if layer and len(base.layers) >= MOST_LAYERS:
        raise ConflictError(
            f"An image can have {MOST_LAYERS} layers, as its base has already. Start from an older one."
        )
    config, now = copy.deepcopy(base.config), utc_now().isoformat().replace("+00:00", "Z")
    config["config"] = config.get("config") or {}
    dropped = [each for each in config["config"].get("Env") or () if each.partition("=")[0] in outdated]
    if amend:
        amend(config["config"])
    if dropped:
        config["config"]["Env"] = [each for each in config["config"]["Env"] if each not in dropped]
    if layer:
        config["rootfs"]["diff_ids"] = [*config["rootfs"].get("diff_ids", ()), layer.diff_id]
    earlier = config.get("history") or [{} for _ in base.layers]  # runtimes want none, or an entry for each layer
    config["history"] = [
        *earlier,
        {"created": now, "created_by": created_by} | ({} if layer else {"empty_layer": True}),
    ]
    config["created"] = now
    return Assembled(base, layer, _encoded(config))


def push_blobs(job: Job, image: Assembled) -> None:
    with _destination(job) as repository:
        _bring_base(job, image.base, repository)
        if image.layer:
            _upload(job, repository, image.layers[-1], image.layer.blocks, "Uploading the new layer")
            job.say(f"Uploaded the new layer, {size_text(image.layer.size)}.")
        repository.upload(described(image.base.format.config, image.config), lambda: [image.config])


def push_manifest(job: Job, image: Assembled) -> None:
    require_free_tag(job)
    with _destination(job) as repository:
        job.check()
        repository.put_manifest(
            parse_reference(job.build.reference).version, image.base.format.manifest, image.manifest
        )


def require_free_tag(job: Job) -> None:
    if _tagged(job):
        raise tag_taken(job.build.reference)


def was_published(job: Job) -> bool:
    """By an earlier attempt, whose worker was lost before it could say so."""
    return job.build.digest is not None and _tagged(job) == job.build.digest


def succeed(job: Job) -> None:
    job.end_log()
    with job.write() as (session, build):
        end_build(session, build, "Succeeded")


@contextmanager
def _destination(job: Job) -> Iterator[Repository]:
    reference, project_id = parse_reference(job.build.reference), job.build.project_id
    registry = registry_for(job.installation, project_id, reference)
    if not registry.writable or not reference.repository.startswith(f"{registry.folder_of(project_id)}/"):
        raise ConflictError(f"An admin has changed the registry {registry.name!r} since this was asked for. Ask again.")
    with closing(Connection(logins.writing(job.installation.cipher, registry))) as connection:
        yield Repository(connection, reference.repository, to_push=True)


def _tagged(job: Job) -> str | None:
    with _destination(job) as repository:
        found = repository.manifest(parse_reference(job.build.reference).version)
    return found[0] if found else None


def _bring_base(job: Job, base: Base, repository: Repository) -> None:
    with readable(job.installation, job.build.project_id, base.reference) as source:
        for number, blob in enumerate(base.layers, 1):
            which = f"layer {number} of {len(base.layers)} of the base image"
            job.step(f"Looking for {which}")
            if blob.urls or repository.has(blob):
                job.say(f"The repository has {which} already.")
            elif source.host == repository.host and repository.mount(blob, source.name):
                job.say(f"Linked {which} from {source.name}.")
            else:
                _upload(job, repository, blob, partial(source.blocks, blob), f"Copying {which}")
                job.say(f"Copied {which} from {source.host}, {size_text(blob.size)}.")


def _upload(job: Job, repository: Repository, blob: Descriptor, body: Body, step: str) -> None:
    def counted() -> Iterator[bytes]:
        done = 0
        for block in body():
            job.step(step, done := done + len(block), blob.size)
            yield block

    repository.upload(blob, counted)


def _encoded(document: object) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()
