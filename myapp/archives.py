"""Reads the tar, gzip and zip files that users and tasks supply, in bounded time and memory."""

import gzip
import io
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator
from itertools import islice
from typing import IO, Any, Protocol

from myapp.errors import InvalidInputError, TooLargeError

MAX_ENTRIES = 1000
"""Of an archive from which one file is picked."""
MAX_SCANNED_BYTES = 64 * 2**20
"""How far into a tar archive, unpacked, its entries are looked for."""
_MAX_HEADER_BYTES = 4 * 2**20  # a zip file's index, or one header of a tar archive
_NAME_LENGTH = 1024

DAMAGED = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, struct.error),
    *(OSError, EOFError, ValueError, OverflowError, IndexError, RuntimeError),
)
"""The libraries let the built-in ones through: for an offset out of range, a password, or endless headers."""


class ScanLimitError(EOFError):
    """The archive may go on, but has been read as far as is allowed."""


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class ForwardStream(io.RawIOBase):
    """`head` and then `rest`. It cannot seek, and refuses to go on once `allowed` bytes have been read."""

    def __init__(self, rest: Readable, head: bytes = b"", allowed: int = 2**63) -> None:
        self._head, self._rest, self.allowed = io.BytesIO(head), rest, allowed

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.allowed <= 0:
            raise ScanLimitError
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        self.allowed -= len(data)
        return len(data)


class _ZipSource:
    """Keeps `zipfile` from loading an index of any size."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.seek, self.tell, self.seekable = stream, stream.seek, stream.tell, stream.seekable
        self.has_index = False

    def read(self, size: int = -1) -> bytes:
        if size > _MAX_HEADER_BYTES and not self.has_index:
            raise ScanLimitError
        return self._stream.read(_MAX_HEADER_BYTES if size < 0 else size)


def is_gzip(head: bytes) -> bool:
    return head.startswith(b"\x1f\x8b\x08")


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(head: bytes) -> bool:
    """With the NUL that follows the mark, since a text may well have `mustard` there."""
    return head.startswith((b"ustar\0", b"ustar  \0"), 257)


def entry_name(name: str) -> str:
    """As listings show it, and as it is asked for."""
    return name[:_NAME_LENGTH].encode(errors="replace").decode().rstrip("/")


def tar_entries(
    stream: Readable, head: bytes = b"", *, scanned: int | None = None
) -> Generator[tuple[tarfile.TarInfo, IO[bytes] | None], None, None]:
    """Each entry with its content, if it is a file. That can be read until the next is asked for."""
    source = ForwardStream(stream, head, _MAX_HEADER_BYTES)
    with tarfile.open(fileobj=source, mode="r|", bufsize=64 * 1024) as archive:
        for entry in archive:
            if entry.size < 0:
                raise tarfile.ReadError("an entry has a negative size")
            source.allowed = entry.size + _MAX_HEADER_BYTES
            yield entry, archive.extractfile(entry) if entry.isfile() else None
            if archive.offset > (scanned or MAX_SCANNED_BYTES):
                raise ScanLimitError


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    source = _ZipSource(stream)
    archive = zipfile.ZipFile(source)
    source.has_index = True
    return archive


def check_zip_entry(entry: zipfile.ZipInfo) -> None:
    # Only for these methods does Python bound what one read inflates.
    if entry.flag_bits & 0x61 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidInputError("The zip is encrypted, or compressed with a method other than Deflate.")


def open_zip_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    check_zip_entry(entry)
    return archive.open(entry)


def pick_file(
    data: bytes, choose: Callable[[list[str]], str], *, file_limit: int, gzip_limit: int
) -> tuple[bytes, str | None]:
    """The chosen file of an archive, and its name; or else the data itself, gunzipped if need be.

    An archive's file is cut one byte past `file_limit`, for the caller to refuse.
    """
    try:
        if is_gzip(data):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(gzip_limit + 1)
            if len(data) > gzip_limit:
                raise TooLargeError(f"The archive unpacks to more than the limit of {gzip_limit >> 20} MiB.")
        pick = _pick_from_tar if is_tar(data) else _pick_from_zip if is_zip(data) else None
        return pick(data, choose, file_limit + 1) if pick else (data, None)
    except DAMAGED:
        raise InvalidInputError("The archive is damaged. Pack it again.") from None


def _pick_from_tar(data: bytes, choose: Callable[[list[str]], str], most: int) -> tuple[bytes, str]:
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        entries = list(islice(archive, MAX_ENTRIES + 1))  # a negative size can make them go round for ever
        _check_count(len(entries))
        files = {entry_name(entry.name): entry for entry in entries if entry.isfile()}
        name = choose(list(files))
        content = archive.extractfile(files[name])
        return content.read(most) if content else b"", name


def _pick_from_zip(data: bytes, choose: Callable[[list[str]], str], most: int) -> tuple[bytes, str]:
    _check_count(data.count(b"PK\x01\x02"))  # before the index is read, since that takes memory for each entry
    with open_zip(io.BytesIO(data)) as archive:
        files = {entry_name(each.filename): each for each in archive.infolist() if not each.filename.endswith("/")}
        name = choose(list(files))
        with open_zip_entry(archive, files[name]) as content:
            return content.read(most), name


def _check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise TooLargeError(f"The archive has more than the limit of {MAX_ENTRIES:,} entries.")
