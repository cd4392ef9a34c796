"""One request and its answer, over ASGI."""

import asyncio
import zlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from cubeyard.serving.server.documents import dump, parse_object
from cubeyard.serving.server.errors import GoneError
from cubeyard.serving.server.errors import HttpError as HttpError

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Headers = Sequence[tuple[bytes, bytes]]
Handler = Callable[["Exchange"], Awaitable[None]]
Routes = dict[tuple[str, str], Handler]
"""By method and exact path."""
Result = TypeVar("Result")

JSON = b"application/json"
LARGE = 256 * 2**10
"""From this many bytes on, work on a body leaves the thread that answers."""
_WINDOW_BITS = {b"gzip": 31, b"x-gzip": 31, b"deflate": 15}
_SMALLEST_COMPRESSED = 1024
_PAUSE_SECONDS = 60
_DISCARD_SECONDS = 10


@dataclass
class Room:
    """For bodies: what one may take, and what is left for all of them together."""

    each: int
    left: int


class Exchange:
    __slots__ = ("_headers", "_is_read", "_receive", "_room", "_send", "_taken", "method", "path", "status")

    def __init__(self, scope: Message, receive: Receive, send: Send, room: Room) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.status = 0
        """Of the answer, once that has begun."""
        self._headers: dict[bytes, bytes] = dict(scope["headers"])
        self._receive, self._send, self._room = receive, send, room
        self._is_read, self._taken = False, 0

    def header(self, name: bytes) -> bytes | None:
        return self._headers.get(name)

    async def read(self) -> bytes:
        if int(self._headers.get(b"content-length", 0)) > self._room.each:
            raise self._too_large("The body")
        parts = [self._take(await self._receive())]
        while not self._is_read:
            try:
                async with asyncio.timeout(_PAUSE_SECONDS):
                    parts.append(self._take(await self._receive()))
            except TimeoutError:
                raise HttpError(408, f"No more of the body came for {_PAUSE_SECONDS} seconds.") from None
        body = b"".join(parts)
        encoding = self._headers.get(b"content-encoding")
        return await self._decompress(body, encoding.lower()) if encoding else body

    async def read_json(self) -> dict[str, Any]:
        return parse_object(await self.read())

    async def answer(self, body: bytes, status: int = 200, kind: bytes = JSON, headers: Headers = ()) -> None:
        # A list of encodings is what every library sends unasked. Compressing would only slow those callers down.
        if len(body) >= _SMALLEST_COMPRESSED and (wanted := self._headers.get(b"accept-encoding")) in _WINDOW_BITS:
            body = await by_size(len(body), zlib.compress, body, 1, _WINDOW_BITS[wanted])
            headers = [*headers, (b"content-encoding", wanted)]
        await self._start(status, [(b"content-type", kind), (b"content-length", b"%d" % len(body)), *headers])
        await self._send({"type": "http.response.body", "body": body})

    async def answer_json(self, document: object, status: int = 200) -> None:
        await self.answer(dump(document), status)

    async def refuse(self, document: object, status: int, headers: Headers = ()) -> None:
        """Answers at once, and then lets the rest of the body pass: a caller who cannot send it never reads on."""
        body = dump(document)
        if not self._is_read and (status in (408, 413) or b"expect" in self._headers):
            headers = [*headers, (b"connection", b"close")]
        await self._start(status, [(b"content-type", JSON), (b"content-length", b"%d" % len(body)), *headers])
        await self.write(body)
        self.release()
        with suppress(TimeoutError):
            async with asyncio.timeout(_DISCARD_SECONDS):
                while not self._is_read:
                    self._is_read = not (await self._receive()).get("more_body")
        await self.end()

    async def begin(self, kind: bytes) -> None:
        await self._start(
            200, [(b"content-type", kind), (b"cache-control", b"no-cache"), (b"x-accel-buffering", b"no")]
        )

    async def write(self, data: bytes) -> None:
        await self._send({"type": "http.response.body", "body": data, "more_body": True})

    async def end(self) -> None:
        await self._send({"type": "http.response.body"})

    async def until_gone(self) -> None:
        """Call it only after the body is read."""
        while (await self._receive())["type"] != "http.disconnect":
            pass

    def release(self) -> None:
        self._room.left += self._taken
        self._taken = 0

    def _start(self, status: int, headers: Headers) -> Awaitable[None]:
        self.status = status
        return self._send({"type": "http.response.start", "status": status, "headers": headers})

    def _take(self, message: Message) -> bytes:
        if message["type"] == "http.disconnect":
            raise GoneError
        part: bytes = message["body"]
        self._is_read = not message.get("more_body")
        self._occupy(len(part), "The body")
        return part

    def _occupy(self, size: int, what: str) -> None:
        self._taken += size
        self._room.left -= size
        if self._taken > self._room.each:
            raise self._too_large(what)
        if self._room.left < 0:
            raise HttpError(429, "The server holds as many bytes of requests as it has room for. Try again shortly.")

    async def _decompress(self, body: bytes, encoding: bytes) -> bytes:
        if encoding == b"identity":
            return body
        if encoding not in _WINDOW_BITS:
            raise HttpError(415, "The body's Content-Encoding must be gzip or deflate, or be left out.")
        self.release()
        stream, parts = zlib.decompressobj(_WINDOW_BITS[encoding]), []
        try:
            while not stream.eof and (part := stream.decompress(body, 4 * LARGE)):
                self._occupy(len(part), "Once decompressed, the body")
                parts.append(part)
                body = stream.unconsumed_tail
                await asyncio.sleep(0)
        except zlib.error:
            pass
        if not stream.eof or stream.unused_data:
            raise HttpError(400, f"The body is not one whole {encoding.decode()} stream, as its Content-Encoding says.")
        return b"".join(parts)

    def _too_large(self, what: str) -> HttpError:
        return HttpError(413, f"{what} is larger than the limit of {self._room.each:,} bytes. Send less at a time.")


async def by_size(size: int, work: Callable[..., Result], *arguments: object) -> Result:
    return work(*arguments) if size < LARGE else await asyncio.to_thread(work, *arguments)


def constant(document: object) -> Handler:
    body = dump(document)
    return lambda exchange: exchange.answer(body)
