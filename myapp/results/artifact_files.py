"""The files inside an artifact, whether it is one file, a folder, a tar, a .tgz or a zip."""

import gzip
import io
import posixpath
import tarfile
import zipfile
from collections.abc import Generator
from contextlib import ExitStack
from itertools import islice
from typing import IO, Any, BinaryIO, NamedTuple, cast

from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.runs.artifacts import Download
from myapp.runs.unpacking import DAMAGED
from myapp.storage import InvalidKeyError, Storage, StoredObject
from myapp.workspaces.previews import MAX_ENTRIES, MAX_SCANNED_BYTES, FilePreview, PreviewEntry, preview

_BLOCK_BYTES = 256 * 1024
_HEADER_BYTES = 4 * 1024 * 1024


class _File(NamedTuple):
    name: str
    size: int | None
    content: IO[bytes]


class _Rationed(io.RawIOBase):
    """Keeps `tarfile` from loading a header of any size."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile) -> None:
        self._stream, self.allowed = stream, _HEADER_BYTES

    def readinto(self, buffer: Any) -> int:
        if self.allowed <= 0:
            raise EOFError
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        self.allowed -= len(data)
        return len(data)


def preview_artifact(storage: Storage, place: str | bytes, name: str, member: str | None) -> FilePreview:
    """`place` is a key in the storage, or the content of a raw artifact."""
    if member is None and isinstance(place, str) and not storage.exists(place):
        return _listing(storage, place, name)
    with ExitStack() as stack:
        found = _open(stack, storage, place, name, member)
        try:
            return preview(cast(BinaryIO, found.content), found.name, found.size)
        except DAMAGED:
            raise _damaged(name) from None


def download_member(storage: Storage, place: str | bytes, name: str, member: str) -> Download:
    with ExitStack() as stack:
        found = _open(stack, storage, place, name, member)
        return Download(posixpath.basename(found.name), found.size, _blocks(found.content, stack.pop_all()))


def _blocks(content: IO[bytes], opened: ExitStack) -> Generator[bytes, None, None]:
    with opened:
        while block := content.read(_BLOCK_BYTES):
            yield block


def _listing(storage: Storage, folder: str, name: str) -> FilePreview:
    objects = list(islice(storage.list(folder), MAX_ENTRIES + 1))
    if not objects:
        raise NotFoundError(f"The artifact {name} is no longer in the storage.")
    entries = [
        PreviewEntry(name=_readable(each.key.removeprefix(f"{folder}/")), size=each.size, is_folder=False)
        for each in objects[:MAX_ENTRIES]
    ]
    truncated = len(objects) > MAX_ENTRIES
    size = None if truncated else sum(each.size for each in objects)
    return FilePreview(kind="archive", name=posixpath.basename(folder), size=size, entries=entries, truncated=truncated)


def _open(stack: ExitStack, storage: Storage, place: str | bytes, name: str, member: str | None) -> _File:
    if isinstance(place, bytes):
        found = _File(name, len(place), io.BytesIO(place)) if member is None else None
    elif (whole := storage.stat(place)) and member is None:
        found = _opened(stack, storage, whole)
    elif whole and member:
        try:
            found = _in_archive(stack, storage, place, member)
        except DAMAGED:
            raise _damaged(name) from None
    else:
        try:
            stored = storage.stat(f"{place}/{member}")
        except InvalidKeyError:  # such as one with `..`
            stored = None
        found = _opened(stack, storage, stored) if stored else None
    if found is None:
        raise NotFoundError(f"The artifact {name} lists no file {excerpt(member or '')!r}.")
    return found


def _opened(stack: ExitStack, storage: Storage, stored: StoredObject) -> _File:
    return _File(posixpath.basename(stored.key), stored.size, stack.enter_context(storage.open(stored.key)))


def _in_archive(stack: ExitStack, storage: Storage, key: str, member: str) -> _File | None:
    with storage.open(key) as start:
        magic = start.read(2)
    stream = stack.enter_context(storage.open(key))
    if magic == b"PK":
        return _in_zip(stack, stream, member)
    source = _Rationed(gzip.GzipFile(fileobj=stream) if magic == b"\x1f\x8b" else stream)
    if magic == b"\x1f\x8b" and not _holds_tar(storage, key):
        is_its_content = member == posixpath.basename(key).removesuffix(".gz")
        return _File(member, None, _forward_only(gzip.GzipFile(fileobj=stream))) if is_its_content else None
    archive = stack.enter_context(tarfile.open(fileobj=source, mode="r|"))  # noqa: SIM115 (the stack closes it)
    for entry in islice(archive, MAX_ENTRIES):  # as far as a listing goes
        source.allowed = entry.size + _HEADER_BYTES
        if entry.isfile() and _readable(entry.name) == member and (content := archive.extractfile(entry)):
            return _File(member, entry.size, _forward_only(content))
        if archive.offset > MAX_SCANNED_BYTES:
            break
    return None


def _holds_tar(storage: Storage, key: str) -> bool:
    with storage.open(key) as stream:
        return gzip.GzipFile(fileobj=stream).read(262).endswith(b"ustar")


def _in_zip(stack: ExitStack, stream: BinaryIO, member: str) -> _File | None:
    archive = stack.enter_context(zipfile.ZipFile(stream))
    for entry in archive.infolist()[:MAX_ENTRIES]:
        # zipfile unpacks the other methods without a bound.
        if entry.filename == member and entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return _File(member, entry.file_size, _forward_only(stack.enter_context(archive.open(entry))))
    return None


def _forward_only(content: IO[bytes] | gzip.GzipFile) -> IO[bytes]:
    """A member claims that it can seek, which would unpack all of it, or in a streamed tar fail."""
    stream = _Rationed(content)
    stream.allowed = 2**63
    return cast(IO[bytes], stream)


def _readable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _damaged(name: str) -> NotFoundError:
    return NotFoundError(f"The artifact {name} is no archive, or a damaged one. It can still be downloaded whole.")
