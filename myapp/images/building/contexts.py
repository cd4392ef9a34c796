"""A build's context. It is copied when the build is asked for, so later changes to its folder mean nothing."""

import hashlib
import os
import stat
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from cubeyard.archives import ArchiveError, Format, UnpackLimits, unpack_whole
from cubeyard.contexts import IGNORE_FILE, Ignored, decoded
from myapp.archives import is_gzip, is_tar, is_zip
from myapp.errors import ConflictError, InvalidInputError, NotFoundError, TooLargeError
from myapp.workspaces.confinement import locate
from myapp.workspaces.folders import Workspace
from myapp.workspaces.paths import MAX_PATH_BYTES, Names, parse_path
from myapp.workspaces.staging import explaining_full_disk, require_room

LIMITS = UnpackLimits(size=8 * 2**30, entries=100_000)
MAX_TEXT_BYTES = 2**20
"""Of a Dockerfile, and of a .dockerignore."""


class Folder:
    """Below `top`, out of which no link is followed."""

    def __init__(self, top: Path, mount: str, names: Names = ()) -> None:
        self._top, self._mount, self._names = top, mount, names
        self._workspace = Workspace(top, mount)
        self._workspace.children(names)  # refuses what is no folder

    def text(self, path: str) -> str | None:
        try:
            file, _ = self._workspace.open(self._names + parse_path(path))
        except NotFoundError:
            return None
        with file:
            data = file.read(MAX_TEXT_BYTES + 1)
        if len(data) > MAX_TEXT_BYTES:
            raise TooLargeError(f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 20} MiB.")
        try:
            return decoded(data)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InvalidInputError(f"Line {line} of {path} is not UTF-8. Save the file in that encoding.") from None

    def below(self, names: Names) -> "Folder":
        return Folder(self._top, self._mount, self._names + names)

    def holding(self, path: str) -> "Folder":
        """An archive of a folder often has that folder at its top."""
        children = [each for each in self._children("") if each[0] != "__MACOSX"]
        if [is_folder for _, is_folder in children] == [True] and self.text(path) is None:
            return self.below((os.fsencode(children[0][0]),))
        return self

    def ignore_text(self, dockerfile: str) -> str:
        own = self.text(dockerfile + IGNORE_FILE)
        return (self.text(IGNORE_FILE) or "") if own is None else own

    def pack(self, ignore_text: str, scratch: Path, target: IO[bytes]) -> str:
        """As a tar archive. Gives a digest of it, in which the times of files have no part."""
        try:
            ignored = Ignored(ignore_text)
        except ValueError as error:
            raise InvalidInputError(f"{IGNORE_FILE} cannot be read: {error}.") from None
        digest = hashlib.sha256()
        with explaining_full_disk("the context"), tarfile.open(fileobj=target, mode="w") as archive:
            for count, path in enumerate(ignored.walk(self._children), 1):
                with self._entry(path) as (entry, content):
                    if entry is None:
                        continue
                    _check_limits(path, count, archive.offset + entry.size)
                    require_room(scratch, entry.size)
                    digest.update(ascii((path, entry.type, entry.mode, entry.size, entry.linkname)).encode())
                    archive.addfile(entry, _Digesting(path, content, digest) if content else None)
        return digest.hexdigest()

    def _names_of(self, path: str) -> Names:
        return self._names + tuple(os.fsencode(path).split(b"/") if path else ())

    def _children(self, path: str) -> list[tuple[str, bool]]:
        return [(os.fsdecode(name), is_folder) for name, is_folder in self._workspace.children(self._names_of(path))]

    @contextmanager
    def _entry(self, path: str) -> Iterator[tuple[tarfile.TarInfo | None, IO[bytes] | None]]:
        """None for a pipe, a socket or a device."""
        entry = tarfile.TarInfo(path)
        try:
            with locate(self._top, self._mount, self._names_of(path), follow=False) as (folder, name):
                facts = os.stat(name, dir_fd=folder, follow_symlinks=False)
                if stat.S_ISLNK(facts.st_mode):
                    entry.type, entry.linkname = tarfile.SYMTYPE, os.fsdecode(os.readlink(name, dir_fd=folder))
        except OSError as error:
            raise ConflictError(f"{path!r} in the context cannot be read: {error.strerror or 'it moved'}.") from None
        entry.mode, entry.mtime = stat.S_IMODE(facts.st_mode), min(max(int(facts.st_mtime), 0), 2**33 - 1)
        if stat.S_ISREG(facts.st_mode):
            content, facts = self._workspace.open(self._names_of(path))
            entry.size = facts.st_size
            with content:
                yield entry, content
        else:
            entry.type = tarfile.DIRTYPE if stat.S_ISDIR(facts.st_mode) else entry.type
            yield None if entry.isreg() else entry, None


class _Digesting:
    def __init__(self, path: str, content: IO[bytes], digest: "hashlib._Hash") -> None:
        self._path, self._content, self._digest = path, content, digest

    def read(self, size: int = -1, /) -> bytes:
        if len(data := self._content.read(size)) < size:
            raise ConflictError(f"{self._path!r} in the context changed while it was read. Try again.")
        self._digest.update(data)
        return data


def _check_limits(path: str, count: int, size: int) -> None:
    if count > LIMITS.entries or size > LIMITS.size:
        limits = f"{LIMITS.entries:,} entries or {LIMITS.size >> 30} GiB"
        raise TooLargeError(f"The context has more than {limits}. List what the build does not need in {IGNORE_FILE}.")
    if len(os.fsencode(path)) > MAX_PATH_BYTES:
        raise TooLargeError(f"The path {path[:60]!r}... in the context is longer than {MAX_PATH_BYTES:,} bytes.")


def format_of(archive: Path) -> Format:
    with archive.open("rb") as file:
        head = file.read(512)
    if not (is_zip(head) or is_gzip(head) or is_tar(head)):
        raise InvalidInputError("The context is not a .tar, .tar.gz or .zip archive. Pack its folder as one.")
    return "zip" if is_zip(head) else "tar" if is_gzip(head) else "plain-tar"


def unpacked(archive: Path, place: Path) -> Folder:
    try:
        with explaining_full_disk("the context"):
            unpack_whole(str(archive), str(place), format_of(archive), LIMITS)
    except OSError as error:
        cause = error if isinstance(error, ArchiveError) else f"its entries clash ({error.strerror})"
        raise InvalidInputError(f"The context cannot be unpacked: {cause}.") from None
    return Folder(place, "/context")


def nameless_file(scratch: Path) -> IO[bytes]:
    """It goes with its process, however that ends."""
    return tempfile.TemporaryFile(dir=scratch)
