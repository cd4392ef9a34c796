"""Forwards one HTTP request. Its body and its answer's stream, and may do so at the same time."""

import asyncio
from contextlib import closing, suppress

import h11
from starlette.types import Receive, Scope, Send

from myapp.errors import InvalidInputError
from myapp.proxy.forwarding.connections import Connection, Upstream
from myapp.proxy.forwarding.errors import BadGatewayError, GatewayTimeoutError
from myapp.proxy.forwarding.headers import RawHeaders, end_to_end
from myapp.rest.sockets import until_one_ends

_IDEMPOTENT = frozenset({"GET", "HEAD", "OPTIONS", "PUT", "DELETE"})


class _UnansweredError(BadGatewayError):
    """The connection ended before the first byte of an answer."""


async def forward_request(
    upstream: Upstream, target: bytes, headers: RawHeaders, scope: Scope, receive: Receive, send: Send
) -> None:
    """`target` is the path and the query, and `headers` are end-to-end. Both are sent as they are.

    A RefusedError is raised only before anything is sent to the client. An answer that breaks off is left incomplete,
    so that the server drops the client's connection and no client takes a part for the whole.
    """
    framing = _framing(scope["headers"])
    try:
        head = h11.Request(
            method=scope["method"],
            target=target,
            headers=[(name, value) for name, value in headers if name != b"content-length"] + framing,
        )
    except h11.LocalProtocolError:
        raise InvalidInputError("The address or a header holds characters that HTTP does not allow.") from None
    if scope["method"] in _IDEMPOTENT and framing in ([], [(b"content-length", b"0")]):
        await until_one_ends(_ask_until_answered(upstream, head, send), _departure(receive))
        return
    exchange = _Exchange(upstream, await upstream.take(can_repeat=False), send)

    async def ask_and_wait() -> None:
        if await exchange.ask(head, receive):
            await _departure(receive)

    with closing(exchange):
        await until_one_ends(ask_and_wait(), exchange.answer())


async def _ask_until_answered(upstream: Upstream, head: h11.Request, send: Send) -> None:
    """The server may have closed an idle connection just as it was used again."""
    while True:
        connection = await upstream.take(can_repeat=True)
        with closing(_Exchange(upstream, connection, send)) as exchange:
            try:
                await exchange.ask(head, None)
                return await exchange.answer()
            except _UnansweredError:
                if connection.idle_since is None:
                    raise


async def _departure(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


def _framing(headers: RawHeaders) -> RawHeaders:
    if any(name == b"transfer-encoding" for name, _ in headers):
        return [(b"transfer-encoding", b"chunked")]
    return [(name, value) for name, value in headers if name == b"content-length"]


class _Exchange:
    def __init__(self, upstream: Upstream, connection: Connection, send: Send) -> None:
        self._upstream, self._connection, self._send = upstream, connection, send
        self._http = connection.http
        self._patience: asyncio.Timeout | None = None
        self._has_asked = False

    def close(self) -> None:
        if self._has_asked:
            self._upstream.give_back(self._connection)
        else:
            self._connection.close()

    async def ask(self, head: h11.Request, receive_body: Receive | None) -> bool:
        """False if the client left before the end of its body."""
        unsent = self._http.send(head) or b""
        with suppress(OSError):  # the server may have answered without reading everything
            while receive_body:
                message = await receive_body()
                if message["type"] == "http.disconnect":
                    return False
                if body := message.get("body"):
                    unsent += self._http.send(h11.Data(body)) or b""
                if not message.get("more_body"):
                    break
                await self._connection.write(unsent)
                unsent = b""
                self._extend_patience()
            await self._connection.write(unsent + (self._http.send(h11.EndOfMessage()) or b""))
            self._has_asked = True
        return True

    def _extend_patience(self) -> None:
        if self._patience and not self._patience.expired():
            self._patience.reschedule(asyncio.get_running_loop().time() + self._upstream.answer_seconds)

    async def answer(self) -> None:
        head = await self._read_head()
        await self._send(
            {"type": "http.response.start", "status": head.status_code, "headers": end_to_end(head.headers)}
        )
        with suppress(OSError, h11.RemoteProtocolError):
            while True:
                parts = []
                while isinstance(event := self._http.next_event(), h11.Data):
                    parts.append(event.data)
                is_whole = isinstance(event, h11.EndOfMessage)
                if parts or is_whole:
                    await self._send({"type": "http.response.body", "body": b"".join(parts), "more_body": not is_whole})
                if event is not h11.NEED_DATA:
                    return
                await asyncio.sleep(0)  # a fast download must not keep other requests waiting
                await self._connection.read()

    async def _read_head(self) -> h11.Response:
        name, seconds = self._upstream.name, self._upstream.answer_seconds
        try:
            async with asyncio.timeout(seconds) as self._patience:
                with suppress(ConnectionError):
                    await self._connection.read()
                if not self._http.trailing_data[0]:
                    raise _UnansweredError(f"{name} closed the connection without an answer.")
                while not isinstance(event := self._http.next_event(), h11.Response):
                    if event is h11.NEED_DATA:
                        await self._connection.read()
                return event
        except TimeoutError:
            raise GatewayTimeoutError(f"{name} did not answer within {seconds:g} s.") from None
        except (OSError, h11.RemoteProtocolError):
            raise BadGatewayError(f"{name} gave an answer that is not whole and valid HTTP.") from None
        finally:
            self._patience = None
