"""Forwards one WebSocket, a message at a time."""

import asyncio
from contextlib import suppress

from starlette.types import Receive, Scope, Send
from websockets.asyncio.client import ClientConnection
from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.http11 import Request
from websockets.uri import parse_uri

from myapp.errors import InvalidInputError
from myapp.proxy.forwarding.connections import Upstream
from myapp.proxy.forwarding.errors import BadGatewayError, GatewayTimeoutError
from myapp.proxy.forwarding.headers import RawHeaders, end_to_end
from myapp.rest.sockets import until_one_ends

MAX_MESSAGE_BYTES = 256 * 1024 * 1024
"""Of the upstream's. The server that accepts the client limits the client's."""
_UNREAD_FRAMES = 4
_CLOSE_SECONDS = 2


class _Protocol(ClientProtocol):
    """Asks with the given target and headers, which `connect` would parse and write anew."""

    def __init__(self, target: bytes, headers: RawHeaders, scope: Scope) -> None:
        super().__init__(
            parse_uri("ws://upstream"), subprotocols=scope.get("subprotocols") or None, max_size=MAX_MESSAGE_BYTES
        )
        self._target, self._headers = target, headers

    def connect(self) -> Request:
        headers = super().connect().headers
        del headers["Host"]
        for name, value in self._headers:
            if _is_not_of_handshake(name):
                headers[name.decode("latin-1")] = value.decode("latin-1")
        return Request(self._target.decode("latin-1"), headers)


def _is_not_of_handshake(name: bytes) -> bool:
    return not name.startswith(b"sec-websocket-") and name != b"content-length"


async def forward_socket(
    upstream: Upstream, target: bytes, headers: RawHeaders, scope: Scope, receive: Receive, send: Send
) -> None:
    """As `forward_request`. The client is accepted once the upstream has, so it gets the subprotocol chosen there."""
    if not target.isascii():
        raise InvalidInputError("The address holds characters that HTTP does not allow.")
    await receive()
    protocol = _Protocol(target, headers, scope)
    # No pings: a server that is busy for minutes has not gone.
    connection = ClientConnection(protocol, ping_interval=None, close_timeout=_CLOSE_SECONDS, max_queue=_UNREAD_FRAMES)
    transport, _ = await asyncio.get_running_loop().create_connection(lambda: connection, sock=await upstream.dial())
    try:
        answered = await _shake_hands(upstream, connection)
        await send({"type": "websocket.accept", "subprotocol": connection.subprotocol, "headers": answered})
        with suppress(OSError):  # which `send` raises once the client has gone
            await until_one_ends(_relay_up(receive, connection), _relay_down(connection, send))
    finally:
        transport.abort()


async def _shake_hands(upstream: Upstream, connection: ClientConnection) -> RawHeaders:
    try:
        async with asyncio.timeout(upstream.answer_seconds):
            await connection.handshake(user_agent_header=None)
    except TimeoutError:
        raise GatewayTimeoutError(f"{upstream.name} did not answer within {upstream.answer_seconds:g} s.") from None
    except InvalidStatus as refusal:
        status = refusal.response.status_code
        raise BadGatewayError(f"{upstream.name} refused the WebSocket with the status {status}.") from None
    except (OSError, WebSocketException):
        raise BadGatewayError(f"{upstream.name} did not open the WebSocket.") from None
    assert connection.response
    given = connection.response.headers.raw_items()
    headers = end_to_end((name.lower().encode(), value.encode("latin-1", "replace")) for name, value in given)
    return [(name, value) for name, value in headers if _is_not_of_handshake(name)]


async def _relay_up(receive: Receive, connection: ClientConnection) -> None:
    while (message := await receive())["type"] == "websocket.receive":
        with suppress(ConnectionClosed):  # the other direction tells the client, after the messages that remain
            await connection.send(message["bytes"] if message.get("text") is None else message["text"])
    code = message.get("code", CloseCode.NO_STATUS_RCVD)
    if code != CloseCode.ABNORMAL_CLOSURE:  # else the upstream, too, sees the connection break
        await connection.close(_sendable(code), message.get("reason") or "")


async def _relay_down(connection: ClientConnection, send: Send) -> None:
    try:
        while True:
            message = await connection.recv()
            await send({"type": "websocket.send", "text" if isinstance(message, str) else "bytes": message})
    except ConnectionClosed as closed:
        if closed.sent and not closed.rcvd_then_sent:
            code, reason = closed.sent.code, closed.sent.reason  # such as that a message was too large
        elif closed.rcvd:
            code, reason = closed.rcvd.code, closed.rcvd.reason
        else:
            code, reason = CloseCode.INTERNAL_ERROR, "The connection to the server behind the proxy broke."
        await send({"type": "websocket.close", "code": _sendable(code), "reason": reason})


def _sendable(code: int) -> int:
    """A close frame without a code is reported with one that no frame may hold."""
    return CloseCode.NORMAL_CLOSURE if code == CloseCode.NO_STATUS_RCVD else code
