"""The artifacts of a run's nodes."""

import tarfile
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from myapp.engine.artifacts import BUCKET_KEYS, foreign_store, stored_key
from myapp.engine.diagnosis import excerpt
from myapp.engine.state import NodeType
from myapp.errors import NotFoundError
from myapp.storage import InvalidKeyError, Storage, StoredObject
from myapp.storage.keys import artifact_key

_BLOCK_BYTES = 256 * 1024


class MissingArtifactError(NotFoundError):
    """A node has it, but the storage does not."""


@dataclass(frozen=True)
class Download:
    file_name: str
    size: int | None
    blocks: Generator[bytes, None, None]


def is_downloadable(artifact: Mapping[str, Any]) -> bool:
    return "raw" in artifact or bool(stored_key(artifact))


def has_output(outputs: Mapping[str, Any] | None, name: str) -> bool:
    return any(each["name"] == name and is_downloadable(each) for each in (outputs or {}).get("artifacts", []))


def reports(name: str, node_type: str, outputs: Mapping[str, Any] | None, *, retried: bool, cached: bool) -> bool:
    """Whether this output of the node is one of the run's results, each of which is shown once.

    A Retry node speaks for its attempts. A template of tasks only passes theirs on, unless the cache spared it them.
    """
    return has_output(outputs, name) and not retried and (cached or node_type in (NodeType.POD, NodeType.RETRY))


def folder_of(key: str) -> str:
    """Its first name, which for what a run saves is the run's `artifact_folder`."""
    return next((name for name in key.split("/") if name not in ("", ".")), "")


def staging_key(artifact_folder: str, node_number: int) -> str:
    """Below it lie the files that the platform gives as a step's outputs. It is stored data."""
    return f"{artifact_folder}/staged-{node_number}"


def keys_named(value: object) -> set[str]:
    """All in a document, or in a node's details."""
    if isinstance(value, list):
        return {key for member in value for key in keys_named(member)}
    if not isinstance(value, dict):
        return set()
    keys = (value[kind].get(field) for kind, field in BUCKET_KEYS.items() if isinstance(value.get(kind), dict))
    return {key for key in keys if isinstance(key, str)} | keys_named(list(value.values()))


def folders_named(value: object) -> set[str]:
    return set(map(folder_of, keys_named(value)))


def locate_artifact(project_id: int, values: Mapping[str, Any] | None, name: str) -> str | bytes:
    """The key in the storage of one of these inputs or outputs, or the content of a raw one."""
    artifacts = {each["name"]: each for each in (values or {}).get("artifacts", [])}
    if name not in artifacts:
        raise NotFoundError(f"There is no artifact {excerpt(name)!r}. There are: {', '.join(artifacts) or 'none'}.")
    if "raw" in artifacts[name]:
        return str(artifacts[name]["raw"].get("data", "")).encode()
    if foreign_store(artifacts[name]):
        raise NotFoundError(f"The artifact {name} lies in another store than the project's, and cannot be opened here.")
    if not (key := stored_key(artifacts[name])):
        raise NotFoundError(f"The artifact {name} is not in the storage: it is optional and absent, or lies at a URL.")
    try:
        return artifact_key(project_id, key)
    except InvalidKeyError as error:
        raise NotFoundError(f"The artifact {name} is not in the storage: {error}.") from None


def open_artifact(storage: Storage, project_id: int, values: Mapping[str, Any] | None, name: str) -> Download:
    """One of these inputs or outputs, as it is stored. A folder that was saved without an archive comes as a tar."""
    place = locate_artifact(project_id, values, name)
    if isinstance(place, bytes):
        return Download(name, len(place), (block for block in [place]))
    objects, file_name = storage.list(place), place.rpartition("/")[2]
    if (first := next(objects, None)) is None:
        key = place.partition("/artifacts/")[2]
        raise MissingArtifactError(f"The artifact {name} is not in the storage: nothing has the key {key!r}.")
    if first.key == place:
        return Download(file_name, first.size, _blocks(storage, first))
    return Download(f"{file_name}.tar", None, _tar(storage, chain([first], objects), place.removesuffix(file_name)))


def _blocks(storage: Storage, stored: StoredObject) -> Generator[bytes, None, None]:
    left = stored.size
    with storage.open(stored.key) as stream:
        while left and (block := stream.read(min(left, _BLOCK_BYTES))):
            left -= len(block)
            yield block


def _tar(storage: Storage, objects: Iterator[StoredObject], parent: str) -> Generator[bytes, None, None]:
    """`tarfile` writes a member in one call, and so could not hand a large one over in parts."""
    for stored in objects:
        member = tarfile.TarInfo(stored.key.removeprefix(parent))
        member.size, member.mtime = stored.size, int(stored.modified.timestamp())
        yield member.tobuf()
        yield from _blocks(storage, stored)
        if padding := -stored.size % tarfile.BLOCKSIZE:
            yield bytes(padding)
    yield bytes(2 * tarfile.BLOCKSIZE)
