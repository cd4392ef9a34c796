"""A preview of any byte stream. Time and memory are bounded, whatever the stream holds or unpacks to."""

import base64
import gzip
import io
import json
import re
from contextlib import suppress
from typing import BinaryIO, Literal

from pydantic import Field

from myapp.archives import (
    DAMAGED,
    MAX_SCANNED_BYTES,
    ForwardStream,
    Readable,
    entry_name,
    is_gzip,
    is_tar,
    is_zip,
    open_zip,
    tar_entries,
)
from myapp.rest import View
from myapp.workspaces.decoding import decode
from myapp.workspaces.tables import read_table

MAX_TEXT_BYTES = 256 * 1024
MAX_IMAGE_BYTES = 8 * 1024 * 1024
MAX_ENTRIES = 500

_IMAGES = {  # no SVG, which can hold scripts: it is shown as text
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\0\0\0\0",
    "image/avif": rb"....ftypavif",
}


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


def preview(stream: BinaryIO, name: str, size: int | None = None) -> FilePreview:
    """The stream is at its start and need not be seekable. The caller closes it."""
    head = _read(stream, MAX_TEXT_BYTES + 1)
    try:
        if is_zip(head):
            whole = stream if stream.seekable() else io.BytesIO(head + _read(stream, MAX_IMAGE_BYTES))
            return _zip(whole, name, size)
        if is_gzip(head):
            unpacked = gzip.GzipFile(fileobj=io.BufferedReader(ForwardStream(stream, head, MAX_SCANNED_BYTES)))
            if is_tar(head := _read(unpacked, MAX_TEXT_BYTES + 1)):
                return _tar(head, unpacked, name, size)
            return _plain(head, unpacked, name.removesuffix(".gz"), None).model_copy(update={"packed": True})
        if is_tar(head):
            return _tar(head, stream, name, size)
    except DAMAGED:
        return FilePreview(kind="binary", name=name, size=size)
    return _plain(head, stream, name, size)


def _read(stream: Readable, count: int) -> bytes:
    data = bytearray()
    while len(data) < count and (block := stream.read(count - len(data))):
        data += block
    return bytes(data)


def _plain(head: bytes, rest: Readable, name: str, size: int | None) -> FilePreview:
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


def _tar(head: bytes, rest: Readable, name: str, size: int | None) -> FilePreview:
    """An artifact is by default a file in a tar archive, and that file is what people want to see."""
    listing, first = FilePreview(kind="archive", name=name, size=size, truncated=True), None
    with suppress(*DAMAGED):
        for member, content in tar_entries(rest, head):
            if len(listing.entries) == MAX_ENTRIES:
                break
            entry = PreviewEntry(name=entry_name(member.name), size=member.size, is_folder=member.isdir())
            listing.entries.append(entry)
            if len(listing.entries) == 1 and content:
                first = _plain(_read(content, MAX_TEXT_BYTES + 1), content, entry.name, member.size)
        else:
            listing.truncated = False
    if not listing.entries:
        return FilePreview(kind="binary", name=name, size=size)
    return first.model_copy(update={"packed": True}) if first and len(listing.entries) == 1 else listing


def _zip(stream: BinaryIO, name: str, size: int | None) -> FilePreview:
    members = open_zip(stream).infolist()
    entries = [
        PreviewEntry(name=entry_name(member.filename), size=member.file_size, is_folder=member.filename.endswith("/"))
        for member in members[:MAX_ENTRIES]
    ]
    return FilePreview(kind="archive", name=name, size=size, entries=entries, truncated=len(members) > MAX_ENTRIES)
