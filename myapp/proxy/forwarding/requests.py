"""Forwards one HTTP request. Its body and its answer's stream, and may do so at the same time."""

import asyncio
from contextlib import closing

from starlette.types import Receive, Scope, Send

from myapp.proxy.forwarding.connections import Connection, Upstream
from myapp.proxy.forwarding.departures import UntilDeparture, departure
from myapp.proxy.forwarding.errors import GatewayTimeoutError, UnansweredError
from myapp.proxy.forwarding.exchanges import Exchange
from myapp.proxy.forwarding.headers import RawHeaders, end_to_end
from myapp.proxy.forwarding.messages import request_head
from myapp.rest.sockets import until_one_ends

IDEMPOTENT = frozenset({"GET", "HEAD", "OPTIONS", "PUT", "DELETE"})
_CHUNKED = [(b"transfer-encoding", b"chunked")]


async def forward_request(
    upstream: Upstream, target: bytes, headers: RawHeaders, scope: Scope, receive: Receive, send: Send
) -> None:
    """`target` is the path and the query, and `headers` are end-to-end. Both are sent as they are.

    A RefusedError is raised only before anything is sent to the client. An answer that breaks off is left incomplete,
    so that the server drops the client's connection and no client takes a part for the whole.
    """
    method, framing = scope["method"], _framing(scope["headers"])
    head = request_head(method, target, [header for header in headers if header[0] != b"content-length"] + framing)
    if method in IDEMPOTENT and framing in ([], [(b"content-length", b"0")]):
        async with UntilDeparture(receive):
            await _ask_until_answered(upstream, method, head, send)
        return
    with closing(_Streamed(upstream, await upstream.take(can_repeat=False), method)) as exchange:
        await until_one_ends(exchange.upload(head, receive, is_chunked=framing == _CHUNKED), exchange.relay(send))


async def _ask_until_answered(upstream: Upstream, method: str, head: bytes, send: Send) -> None:
    """The server may have closed an idle connection just as it was used again."""
    while True:
        connection = await upstream.take(can_repeat=True)
        with closing(_Streamed(upstream, connection, method)) as exchange:
            try:
                await exchange.ask(head)
                return await exchange.relay(send)
            except UnansweredError:
                if connection.idle_since is None:
                    raise


def _framing(headers: RawHeaders) -> RawHeaders:
    if any(name == b"transfer-encoding" for name, _ in headers):
        return _CHUNKED
    return [(name, value) for name, value in headers if name == b"content-length"]


class _Streamed(Exchange):
    def __init__(self, upstream: Upstream, connection: Connection, method: str) -> None:
        super().__init__(upstream, connection, method)
        self._patience: asyncio.Timeout | None = None

    async def upload(self, unsent: bytes, receive: Receive, *, is_chunked: bool) -> None:
        """It ends only when the client has left."""
        while (message := await receive())["type"] != "http.disconnect":
            body, is_last = message.get("body", b""), not message.get("more_body")
            if is_chunked:
                body = (b"%x\r\n%s\r\n" % (len(body), body) if body else b"") + (b"0\r\n\r\n" if is_last else b"")
            if not await self.ask(unsent + body, is_last=is_last) or is_last:
                return await departure(receive)
            unsent = b""
            if self._patience and not self._patience.expired():
                self._patience.reschedule(asyncio.get_running_loop().time() + self._upstream.answer_seconds)
        return None

    async def relay(self, send: Send) -> None:
        seconds = self._upstream.answer_seconds
        try:
            async with asyncio.timeout(seconds) as self._patience:
                answer = await self.read_head()
        except TimeoutError:
            raise GatewayTimeoutError(f"{self._upstream.name} did not answer within {seconds:g} s.") from None
        finally:
            self._patience = None
        await send({"type": "http.response.start", "status": answer.status, "headers": end_to_end(answer.headers)})
        await self.relay_body(send)
