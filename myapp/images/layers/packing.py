"""Writes a layer. Its entries are made from the listing, and only contents and links' targets come from `tar`."""

import hashlib
import io
import stat
import tarfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

from myapp.errors import ConflictError
from myapp.images.layers.archives import Member, encoded, read_archives
from myapp.images.layers.comparing import Changes
from myapp.images.layers.containers import Container, failure
from myapp.images.layers.files import File, shown
from myapp.images.layers.scanning import Scanner

WHITEOUT = b".wh."
_CAPABILITY = "SCHILY.xattr.security.capability"
_BLOCK = 2**20
_GZIP, _LEVEL = 31, 3
_TYPES = {
    stat.S_IFREG: tarfile.REGTYPE,
    stat.S_IFDIR: tarfile.DIRTYPE,
    stat.S_IFLNK: tarfile.SYMTYPE,
    stat.S_IFIFO: tarfile.FIFOTYPE,
}


class UnsteadyError(Exception):
    """The files did not hold still."""

    def __init__(self, path: bytes, otherwise: ConflictError | None = None) -> None:
        self.path, self.otherwise = path, otherwise
        """What is wrong if the file has not changed after all."""


@dataclass(frozen=True)
class Layer:
    file: IO[bytes]
    size: int
    digest: str
    diff_id: str
    """The digest before compression."""

    def blocks(self) -> Iterator[bytes]:
        self.file.seek(0)
        while block := self.file.read(_BLOCK):
            yield block


class Packer:
    def __init__(self, file: IO[bytes], scanner: Scanner, on_progress: Callable[[int], None]) -> None:
        self._file, self._scanner, self._on_progress = file, scanner, on_progress
        self._compressor = zlib.compressobj(_LEVEL, wbits=_GZIP)
        self._plain, self._packed = hashlib.sha256(), hashlib.sha256()
        self._done = 0

    def pack(self, container: Container, changes: Changes) -> Layer:
        entries = dict(sorted((changes.folders | changes.written).items()))
        for path in entries:
            if path.rpartition(b"/")[2].startswith(WHITEOUT):
                raise ConflictError(f"{shown(path)} cannot be saved: in a layer, `.wh.` marks a deletion. Rename it.")
        to_read: dict[bytes, list[File]] = {}
        first_names: dict[object, bytes] = {}
        for path, file in entries.items():
            if stat.S_ISDIR(file.mode) or stat.S_ISFIFO(file.mode):
                self._add(_header(file))
            else:
                first = first_names.setdefault((file.inode, file.mark), path) if file.links > 1 else path
                to_read.setdefault(first, []).append(file)
        for path in changes.whiteouts:
            folder, _, name = path.rpartition(b"/")
            self._add(_header(File(folder + b"/" + WHITEOUT + name, stat.S_IFREG, 0, 0, 0, 0, 1, 0, b"")))
        if to_read:
            self._add_contents(container, to_read)
        self._write(bytes(2 * tarfile.BLOCKSIZE))
        self._store(self._compressor.flush())
        self._file.flush()
        packed, plain = (f"sha256:{each.hexdigest()}" for each in (self._packed, self._plain))
        return Layer(self._file, self._file.seek(0, io.SEEK_END), packed, plain)

    def _add_contents(self, container: Container, to_read: dict[bytes, list[File]]) -> None:
        """For each path, the file and its further names."""
        command = container.archive(list(to_read))
        for member in read_archives(command.output()):
            if (names := to_read.pop(member.path, None)) is None:
                raise UnsteadyError(member.path)
            if not self._add_member(names[0], member):
                raise UnsteadyError(member.path, failure(f"read {shown(member.path)}", command))
            for other in names[1:]:
                link = _header(other)
                if link.issym():  # not every unpacker can make a hard link to one
                    link.linkname = member.header.linkname
                else:
                    link.type, link.linkname = tarfile.LNKTYPE, _name(member.path)
                self._add(link)
        if lacking := next(iter(to_read), None):
            raise UnsteadyError(lacking, failure(f"read {shown(lacking)}", command))
        if command.exit_code != 0:  # GNU fills up what it could not read with zeros
            raise UnsteadyError(b"/", failure("read its files", command))

    def _add_member(self, file: File, member: Member) -> bool:
        """False if it is not the file that was listed."""
        header, given = _header(file), member.header
        if stat.S_ISLNK(file.mode):
            header.linkname = given.linkname
            self._add(header)
            return given.issym()
        if not given.isreg() or given.size != file.size:
            return False
        header.size = file.size
        if _CAPABILITY in given.pax_headers:
            header.pax_headers = {_CAPABILITY: given.pax_headers[_CAPABILITY]}
        self._add(header)
        before, size, place = b"", 0, shown(file.path)
        for block in member.blocks:
            before = self._scanner.check(place, block, before)
            self._write(block)
            size += len(block)
            self._on_progress(self._done + size)
        self._done += size
        self._write(bytes(-size % tarfile.BLOCKSIZE))
        return size == file.size

    def _add(self, header: tarfile.TarInfo) -> None:
        name = encoded(header.name)
        self._scanner.check(f"The name or the link /{shown(name)}", name + b"\0" + encoded(header.linkname))
        self._write(header.tobuf(tarfile.PAX_FORMAT, "utf-8", "surrogateescape"))

    def _write(self, data: bytes) -> None:
        self._plain.update(data)
        self._store(self._compressor.compress(data))

    def _store(self, data: bytes) -> None:
        self._packed.update(data)
        while data:  # a disk that is nearly full takes only a part
            data = data[self._file.write(data) :]


def _header(file: File) -> tarfile.TarInfo:
    header = tarfile.TarInfo(_name(file.path))
    header.type, header.mode = _TYPES[stat.S_IFMT(file.mode)], stat.S_IMODE(file.mode)
    header.uid, header.gid, header.mtime = file.uid, file.gid, file.modified
    return header


def _name(path: bytes) -> str:
    return path[1:].decode(errors="surrogateescape")
