"""A preview of any byte stream. Time and memory are bounded, whatever the stream holds or unpacks to."""

import base64
import gzip
import io
import json
import re
import tarfile
import zipfile
import zlib
from contextlib import suppress
from typing import Any, BinaryIO, Literal, Protocol

from pydantic import Field

from myapp.rest import View
from myapp.workspaces.decoding import decode
from myapp.workspaces.tables import read_table

MAX_TEXT_BYTES = 256 * 1024
MAX_IMAGE_BYTES = 8 * 1024 * 1024
MAX_ENTRIES = 500
MAX_SCANNED_BYTES = 64 * 1024 * 1024
"""Of a tar archive, unpacked."""
_MAX_SINGLE_READ = 4 * 1024 * 1024  # a zip file's index, or one header of a tar archive

_IMAGES = {  # no SVG, which can hold scripts: it is shown as text
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\0\0\0\0",
    "image/avif": rb"....ftypavif",
}
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError)


class PreviewEntry(View):
    name: str
    size: int
    is_folder: bool


class FilePreview(View):
    kind: Literal["text", "table", "json", "markdown", "image", "archive", "binary"]
    name: str
    """Of what is shown: of the file inside, if an archive holds just one."""
    size: int | None
    truncated: bool = False
    """Whether there is more than is shown."""
    packed: bool = False
    """Whether it was taken out of an archive."""
    text: str | None = None
    """Of `text`, `json`, `markdown` and `table`. JSON is as written, so its numbers keep every digit."""
    encoding: str | None = None
    preamble: list[str] = Field(default=[])
    """Titles and comments above a table's header."""
    columns: list[str] = Field(default=[])
    rows: list[list[str]] = Field(default=[])
    image: str | None = None
    """A `data:` URL. Null for an image that is too large."""
    entries: list[PreviewEntry] = Field(default=[])


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class _Resumed(io.RawIOBase):
    """A stream with its first bytes put back, which ends after `limit`."""

    def __init__(self, head: bytes, rest: _Readable, limit: int) -> None:
        self._head, self._rest, self._left = io.BytesIO(head), rest, limit

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._left <= 0:
            raise EOFError
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        self._left -= len(data)
        return len(data)

    def allow(self, count: int) -> None:
        self._left = count


class _SmallReads:
    """Keeps `zipfile` from loading an index of any size."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.seek, self.tell = stream, stream.seek, stream.tell

    def read(self, size: int = -1) -> bytes:
        if size > _MAX_SINGLE_READ:
            raise EOFError
        return self._stream.read(_MAX_SINGLE_READ if size < 0 else size)


def preview(stream: BinaryIO, name: str, size: int | None = None) -> FilePreview:
    """The stream is at its start and need not be seekable. The caller closes it."""
    head = _read(stream, MAX_TEXT_BYTES + 1)
    try:
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            whole = stream if stream.seekable() else io.BytesIO(head + _read(stream, MAX_IMAGE_BYTES))
            return _zip(whole, name, size)
        if head.startswith(b"\x1f\x8b\x08"):
            unpacked = gzip.GzipFile(fileobj=io.BufferedReader(_Resumed(head, stream, MAX_SCANNED_BYTES)))
            if _is_tar(head := _read(unpacked, MAX_TEXT_BYTES + 1)):
                return _tar(head, unpacked, name, size)
            return _plain(head, unpacked, name.removesuffix(".gz"), None).model_copy(update={"packed": True})
        if _is_tar(head):
            return _tar(head, stream, name, size)
    except _DAMAGE:
        return FilePreview(kind="binary", name=name, size=size)
    return _plain(head, stream, name, size)


def _read(stream: _Readable, count: int) -> bytes:
    data = bytearray()
    while len(data) < count and (block := stream.read(count - len(data))):
        data += block
    return bytes(data)


def _plain(head: bytes, rest: _Readable, name: str, size: int | None) -> FilePreview:
    complete = len(head) <= MAX_TEXT_BYTES
    shown = FilePreview(kind="binary", name=name, size=len(head) if complete else size)
    if media_type := next((each for each, start in _IMAGES.items() if re.match(start, head, re.DOTALL)), None):
        data = head + _read(rest, MAX_IMAGE_BYTES + 1 - len(head))
        shown.kind, shown.truncated = "image", len(data) > MAX_IMAGE_BYTES
        shown.image = None if shown.truncated else f"data:{media_type};base64,{base64.b64encode(data).decode()}"
    elif not head.startswith(b"%PDF-") and (decoded := decode(head[:MAX_TEXT_BYTES], complete=complete)):
        shown.kind, shown.truncated, (shown.text, shown.encoding) = "text", not complete, decoded
        _refine(shown, decoded[0], complete=complete)
    return shown


def _refine(shown: FilePreview, text: str, *, complete: bool) -> None:
    """Outputs are often named `data`, so without a suffix the content decides."""
    suffix = match[1].lower() if (match := re.search(r"\.(\w+)$", shown.name)) else ""
    if suffix in ("md", "markdown"):
        shown.kind = "markdown"
    elif complete and suffix in ("", "json", "ipynb") and _is_json(text):
        shown.kind = "json"
    elif suffix in ("csv", "tsv", "tab") or (not suffix and not text.lstrip().startswith(("{", "["))):
        table = read_table(text, complete=complete, prefer_tabs=suffix in ("tsv", "tab"))
        if table and (suffix or table.is_regular):
            shown.kind, shown.truncated = "table", table.truncated
            shown.preamble, shown.columns, shown.rows = table.preamble, table.columns, table.rows


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text, parse_int=str, parse_float=str), dict | list)
    except (ValueError, RecursionError):
        return False


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar"


def _tar(head: bytes, rest: _Readable, name: str, size: int | None) -> FilePreview:
    """An artifact is by default a file in a tar archive, and that file is what people want to see."""
    listing, first = FilePreview(kind="archive", name=name, size=size, truncated=True), None
    source = _Resumed(head, rest, _MAX_SINGLE_READ)
    with suppress(*_DAMAGE), tarfile.open(fileobj=source, mode="r|", bufsize=64 * 1024) as archive:
        for member in archive:
            if len(listing.entries) == MAX_ENTRIES:
                break
            entry = PreviewEntry(name=_entry_name(member.name), size=member.size, is_folder=member.isdir())
            listing.entries.append(entry)
            source.allow(member.size + _MAX_SINGLE_READ)
            if len(listing.entries) == 1 and member.isfile() and (content := archive.extractfile(member)):
                first = _plain(_read(content, MAX_TEXT_BYTES + 1), content, entry.name, member.size)
            if archive.offset > MAX_SCANNED_BYTES:
                break
        else:
            listing.truncated = False
    if not listing.entries:
        return FilePreview(kind="binary", name=name, size=size)
    return first.model_copy(update={"packed": True}) if first and len(listing.entries) == 1 else listing


def _zip(stream: BinaryIO, name: str, size: int | None) -> FilePreview:
    try:
        members = zipfile.ZipFile(_SmallReads(stream)).infolist()
    except (NotImplementedError, OSError):  # a version that it does not know, or an offset before the start
        raise zipfile.BadZipFile from None
    entries = [
        PreviewEntry(name=_entry_name(member.filename), size=member.file_size, is_folder=member.filename.endswith("/"))
        for member in members[:MAX_ENTRIES]
    ]
    return FilePreview(kind="archive", name=name, size=size, entries=entries, truncated=len(members) > MAX_ENTRIES)


def _entry_name(name: str) -> str:
    return name[:1024].encode(errors="replace").decode().rstrip("/")
