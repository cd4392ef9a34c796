"""Packs and unpacks artifacts. No archive can write outside its target. Internal."""

import gzip
import io
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Literal, NamedTuple

Format = Literal["detect", "tar", "zip", "none", "plain-tar"]
"""As in Argo, `tar` is gzipped."""

_CHUNK = 1024 * 1024
_MAX_HEADER_BYTES = 1024 * 1024
_DAMAGED = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)


class ArchiveError(OSError):
    pass


class UnpackLimits(NamedTuple):
    size: int = 64 * 1024**3
    entries: int = 1_000_000


class Naming(NamedTuple):
    zip_encoding: str | None = None
    """Of the names that a zip does not mark as UTF-8."""
    path_of: Callable[[str], str] = str
    """Given the name of an entry, or of a hard link's original."""


class Entry(NamedTuple):
    name: str
    place: str
    link: str | None
    """Its target, if it is a symbolic link."""


def pack_tar(entries: Iterable[Entry], target: str, level: int) -> None:
    with tarfile.open(target, "w:gz", compresslevel=level) as archive:
        for entry in entries:
            facts, member = os.lstat(entry.place), tarfile.TarInfo(entry.name)
            member.mode, member.mtime = stat.S_IMODE(facts.st_mode), int(facts.st_mtime)
            if stat.S_ISREG(facts.st_mode):
                member.size = facts.st_size
                with open(entry.place, "rb") as file:
                    archive.addfile(member, file)
            elif entry.link is not None:
                member.type, member.linkname = tarfile.SYMTYPE, entry.link
                archive.addfile(member)
            elif stat.S_ISDIR(facts.st_mode):
                member.type = tarfile.DIRTYPE
                archive.addfile(member)


def pack_zip(entries: Iterable[Entry], target: str) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for entry in entries:
            if entry.link is not None:
                member = zipfile.ZipInfo(entry.name)
                member.external_attr = (stat.S_IFLNK | 0o777) << 16
                archive.writestr(member, os.fsencode(entry.link))
            elif os.path.isfile(entry.place) or os.path.isdir(entry.place):
                archive.write(entry.place, entry.name)


def unpack(source: str, target: str, kind: Format, limits: UnpackLimits = UnpackLimits()) -> None:  # noqa: B008
    """Turn the file `source` into the new path `target`. An archive's only top-level entry becomes the path itself."""
    if kind == "none" or (kind == "detect" and not _is_gzipped_tar(source)):
        os.rename(source, target)
        return
    unpack_whole(source, root := f"{target}.unpacking", kind, limits)
    os.unlink(source)
    names = os.listdir(root)
    os.rename(f"{root}/{names[0]}" if len(names) == 1 else root, target)


def unpack_whole(source: str, target: str, kind: Format, limits: UnpackLimits, naming: Naming | None = None) -> None:
    """Into the new folder `target`, with every entry at its own path."""
    tree = _Tree(target, limits, naming or Naming())
    try:
        if kind == "zip":
            _read_zip(source, tree)
        else:
            _read_tar(source, tree, gzipped=kind != "plain-tar")
        tree.finish()
    except (*_DAMAGED, RuntimeError, ValueError) as error:  # an encrypted zip, and a NUL in a name
        raise ArchiveError(f"it is not a sound {'zip' if kind == 'zip' else 'tar'} archive: {error}") from None


class _Tree:
    """Links are made last, in folders that exist by then, so nothing is ever written through one."""

    def __init__(self, root: str, limits: UnpackLimits, naming: Naming) -> None:
        os.mkdir(root)
        self.root, self.naming = root, naming
        self._limits = limits
        self._size = 0
        self._entries = 0
        self._links: dict[str, str] = {}

    def _place(self, name: str) -> str:
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts:
            raise ArchiveError(f"its entry {name!r} leads out of the archive")
        self._entries += 1
        if self._entries > self._limits.entries:
            raise ArchiveError(f"it has more than {self._limits.entries:,} entries")
        os.makedirs("/".join([self.root, *parts[:-1]]), exist_ok=True)
        return "/".join([self.root, *parts])

    def add_folder(self, name: str, mode: int) -> None:
        os.makedirs(place := self._place(name), exist_ok=True)
        os.chmod(place, mode & 0o777 | stat.S_IRWXU)

    def add_file(self, name: str, content: IO[bytes], size: int, mode: int) -> str:
        self._size += size
        if self._size > self._limits.size:
            raise ArchiveError(f"it unpacks to more than {self._limits.size:,} bytes")
        if size > _CHUNK and size > shutil.disk_usage(self.root).free:
            raise ArchiveError(f"its entry {name!r} has {size:,} bytes, more than the disk has free")
        if os.path.isfile(place := self._place(name)):
            os.unlink(place)  # a later entry replaces an earlier one, which may be read-only
        with open(place, "wb") as file:
            shutil.copyfileobj(content, file, _CHUNK)
        os.chmod(place, mode & 0o777 | stat.S_IRUSR)
        return place

    def add_hard_link(self, name: str, original: str) -> None:
        os.link(self._place(original), self._place(name))

    def add_link(self, name: str, target: str) -> None:
        self._links[self._place(name)] = target

    def finish(self) -> None:
        for place, target in self._links.items():
            if os.path.lexists(place):
                raise ArchiveError(f"its entry {os.path.relpath(place, self.root)!r} is both a link and something else")
            os.symlink(target, place)


class _Rationed(io.BufferedIOBase):
    """`tarfile` reads a header of any claimed size into memory, so reading is rationed between entries."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file = file
        self.ration: int | None = _MAX_HEADER_BYTES

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def read(self, size: int | None = -1) -> bytes:
        if self.ration is not None:
            self.ration -= self.ration + 1 if size is None or size < 0 else size
            if self.ration < 0:
                raise ArchiveError(f"one of its headers is larger than {_MAX_HEADER_BYTES:,} bytes")
        return self._file.read(size)


@contextmanager
def _open_tar(source: str, *, gzipped: bool = True) -> Iterator[tuple[tarfile.TarFile, _Rationed]]:
    with gzip.open(source) if gzipped else open(source, "rb") as file:
        stream = _Rationed(file)
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            yield archive, stream


def _is_gzipped_tar(source: str) -> bool:
    try:
        with _open_tar(source) as (archive, _):
            return archive.next() is not None
    except _DAMAGED:
        return False


def _read_tar(source: str, tree: _Tree, *, gzipped: bool) -> None:
    with _open_tar(source, gzipped=gzipped) as (archive, stream):
        while member := archive.next():
            stream.ration = None
            member.name = tree.naming.path_of(member.name)
            if member.isdir():
                tree.add_folder(member.name, member.mode)
            elif member.issym():
                tree.add_link(member.name, member.linkname)
            elif member.islnk():
                tree.add_hard_link(member.name, tree.naming.path_of(member.linkname))
            elif member.isfile() and (content := archive.extractfile(member)):
                place = tree.add_file(member.name, content, member.size, member.mode)
                os.utime(place, (member.mtime, member.mtime) if 0 <= member.mtime < 2**33 else None)
            archive.members.clear()  # type: ignore[attr-defined]  # it would keep every header
            stream.ration = _MAX_HEADER_BYTES
        stream.ration = None
        stream.read(_CHUNK)  # gzip checks its sum only at the end


def _read_zip(source: str, tree: _Tree) -> None:
    with zipfile.ZipFile(source, metadata_encoding=tree.naming.zip_encoding) as archive:
        for member in archive.infolist():
            mode = member.external_attr >> 16
            member.filename = tree.naming.path_of(member.filename)
            if member.is_dir():
                tree.add_folder(member.filename, mode or 0o755)
                continue
            with archive.open(member) as content:
                if stat.S_ISLNK(mode):
                    tree.add_link(member.filename, os.fsdecode(content.read(4096)))
                else:
                    tree.add_file(member.filename, content, member.file_size, mode or 0o644)
