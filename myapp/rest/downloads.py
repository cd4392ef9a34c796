"""Responses that a browser saves and never renders."""

import re
from collections.abc import Callable, Iterator
from typing import BinaryIO
from urllib.parse import quote

from starlette.concurrency import iterate_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from myapp.errors import RangeError

RANGE_HEADERS = ("Range", "If-Range")
_BLOCK_BYTES = 256 * 1024
_ONE_RANGE = re.compile(r"bytes=([0-9]{0,19})-([0-9]{0,19})", re.IGNORECASE)


def attachment_headers(file_name: str) -> dict[str, str]:
    plain, exact = re.sub(r"[^A-Za-z0-9._-]", "_", file_name), quote(file_name, safe="")
    return {
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}",
    }


class YamlFile(Response):
    media_type = "application/yaml"

    def __init__(self, file_name: str, text: str) -> None:
        super().__init__(text, headers=attachment_headers(file_name))


class SavedFile(StreamingResponse):
    media_type = "application/octet-stream"

    def __init__(self, file_name: str, blocks: Iterator[bytes]) -> None:
        super().__init__(blocks, headers=attachment_headers(file_name))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] == "HEAD":
            self.body_iterator = iterate_in_threadpool(())
        await super().__call__(scope, receive, send)


def ranged_file(request: Headers, name: str, size: int, version: str, open_at: Callable[[int], BinaryIO]) -> SavedFile:
    """The whole file, or the one range that the request asks for. `version` changes whenever the content does."""
    tag = f'"{version}"'
    part = _asked_range(request.get("range", ""), size) if request.get("if-range", tag) == tag else None
    start, end = part or (0, size)
    response = SavedFile(name, read_blocks(open_at(start), end - start))
    response.headers.update({"Accept-Ranges": "bytes", "ETag": tag, "Content-Length": str(end - start)})
    if part:
        response.status_code = 206
        response.headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    return response


def read_blocks(stream: BinaryIO, count: int) -> Iterator[bytes]:
    """At most `count` bytes, however the file grows meanwhile. Closes the stream."""
    with stream:
        while count and (block := stream.read(min(count, _BLOCK_BYTES))):
            count -= len(block)
            yield block


def _asked_range(header: str, size: int) -> tuple[int, int] | None:
    """HTTP lets a server ignore a header that is malformed or asks for several ranges."""
    first, last = match.groups() if (match := _ONE_RANGE.fullmatch(header.strip())) else ("", "")
    if not (first or last) or (first and last and int(last) < int(first)):
        return None
    start = int(first) if first else max(0, size - int(last))
    if start >= size:
        raise RangeError(size)
    return start, min(size, int(last) + 1) if first and last else size
