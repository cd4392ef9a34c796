"""What COPY and ADD take: files of the context, of an earlier stage, or written in the Dockerfile."""

import bz2
import copy
import gzip
import io
import lzma
import tarfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, cast

import zstandard

from cubeyard.archives import UnpackLimits
from cubeyard.contexts import IGNORE_FILE, has_wildcards, matcher
from myapp.archives import DAMAGED, ScanLimitError, is_tar, tar_entries
from myapp.images.building.words import Mistake

Entry = tuple[tarfile.TarInfo, IO[bytes] | None]
UNREADABLE = (*DAMAGED, lzma.LZMAError, zstandard.ZstdError)

_MAX_LINKS = 40  # as in Linux
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True),
    b"": lambda file: file,
}


@dataclass(frozen=True)
class Source:
    name: str
    is_folder: bool
    entries: Callable[[], Iterator[Entry]]
    """The file, or all that the folder holds, by its path from there."""


def written_source(name: str, content: bytes) -> Source:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mtime = len(content), int(time.time())
    return Source(name, False, lambda: iter([(entry, io.BytesIO(content))]))


def archived_entries(name: str, stream: IO[bytes], head: bytes = b"") -> Iterator[Entry]:
    """Of an archive that cannot be trusted."""
    limits = UnpackLimits()
    try:
        for count, (entry, content) in enumerate(tar_entries(stream, head, scanned=limits.size)):
            if count >= limits.entries or entry.size > limits.size:
                raise ScanLimitError
            entry.name = _inside(name, entry.name)
            entry.linkname = _inside(name, entry.linkname) if entry.islnk() else entry.linkname
            if entry.name:
                yield entry, content
    except ScanLimitError:
        raise Mistake(f"{name} has more than {limits.entries:,} entries or {limits.size >> 30} GiB.") from None


def _inside(archive: str, path: str) -> str:
    names = [name for name in path.split("/") if name not in ("", ".")]
    if ".." in names:
        raise Mistake(f"The entry {path!r} leads out of {archive}.", "Pack it again.")
    return "/".join(names)


def decompressed(file: io.BufferedReader) -> IO[bytes]:
    start = file.peek(8)
    return cast(IO[bytes], next(opener for mark, opener in _DECOMPRESSORS.items() if start.startswith(mark))(file))


def unpacked_if_archive(source: Source) -> Source:
    """By its content, not its name."""

    def opened() -> tuple[IO[bytes], bytes]:
        _, content = next(source.entries())
        stream = decompressed(cast(io.BufferedReader, content))
        return stream, stream.read(512)

    try:
        is_archive = not source.is_folder and is_tar(opened()[1])
    except UNREADABLE:
        is_archive = False
    return Source(source.name, True, lambda: archived_entries(source.name, *opened())) if is_archive else source


def name_matcher(wildcards: str) -> Callable[[str], bool]:
    try:
        return matcher(wildcards)
    except ValueError as error:
        raise Mistake(f"{error}.", "Write [[] for a bracket.") from None


class Context:
    """Over an archive that `Folder.pack` wrote, or empty."""

    def __init__(self, file: IO[bytes] | None) -> None:
        self._children: dict[str, dict[str, tarfile.TarInfo]] = {"": {}}
        self._archive = None
        if file is not None:
            file.seek(0)
            self._archive = tarfile.TarFile(fileobj=file)
            for entry in self._archive:
                self._add(entry)

    @property
    def names(self) -> list[str]:
        return list(self._children[""])

    def find(self, pattern: str) -> list[Source]:
        """Only wildcards may match nothing."""
        names = [name for name in pattern.split("/") if name not in ("", ".")]
        found: list[tuple[str, str | None]] = [("", "")]
        for name in names:
            folders = [path for _, path in found if path in self._children and path is not None]
            found = [(each, self._resolve(path, each)) for path in folders for each in self._matching(path, name)]
        sources = [self._source(name, path) for name, path in found if path is not None]
        if not sources and not has_wildcards(pattern):
            raise self._lack_of(pattern)
        return sources

    def _lack_of(self, pattern: str) -> Mistake:
        fix = f"Give a path inside the context that {IGNORE_FILE} does not leave out, and no link out of it."
        return Mistake(f"The context has no {pattern!r}.", fix if self._archive else "Give the build a context.")

    def _add(self, entry: tarfile.TarInfo) -> None:
        parent, _, name = entry.name.rpartition("/")
        if parent not in self._children:  # ignored itself, but with an exception inside
            folder = tarfile.TarInfo(parent)
            folder.type, folder.mode, folder.mtime = tarfile.DIRTYPE, 0o755, entry.mtime
            folder.offset = entry.offset
            self._add(folder)
        self._children[parent][name] = entry
        if entry.isdir():
            self._children.setdefault(entry.name, {})

    def _matching(self, folder: str, name: str) -> list[str]:
        return list(filter(name_matcher(name), self._children[folder])) if has_wildcards(name) else [name]

    def _resolve(self, path: str, name: str) -> str | None:
        """Links are followed as if the context were the root."""
        pending, links = [name], 0
        while pending:
            if (name := pending.pop()) in ("", ".", ".."):
                path = path.rpartition("/")[0] if name == ".." else path
            elif (entry := self._children.get(path, {}).get(name)) is None or links > _MAX_LINKS:
                return None
            elif entry.issym():
                path, links = "" if entry.linkname.startswith("/") else path, links + 1
                pending += reversed(entry.linkname.split("/"))
            else:
                path = entry.name
        return path

    def _source(self, name: str, path: str) -> Source:
        if path in self._children:
            return Source(name, True, partial(self._contents, path))
        parent, _, own = path.rpartition("/")
        return Source(name, False, lambda: iter([self._opened(self._children[parent][own], name)]))

    def _contents(self, top: str) -> Iterator[Entry]:
        pending = list(reversed(self._children[top].values()))
        while pending:
            entry = pending.pop()
            yield self._opened(entry, entry.name[len(top) :].lstrip("/"))
            pending += reversed(self._children.get(entry.name, {}).values())

    def _opened(self, entry: tarfile.TarInfo, name: str) -> Entry:
        renamed = copy.copy(entry)
        renamed.name = name
        return renamed, self._archive.extractfile(entry) if self._archive and entry.isfile() else None
