"""What gunicorn's WebSockets lack. It has no setting for their class, so `running` puts this one in its place."""

import asyncio
from http import HTTPStatus

from gunicorn.asgi.websocket import WebSocketProtocol
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from myapp.rest.streams import KEEP_ALIVE_SECONDS

_PING = b"\x89\x00"


class CompleteWebSocket(WebSocketProtocol):
    app: ASGIApp

    async def run(self) -> None:
        self._application, self.app = self.app, self._serve
        self.scope.setdefault("extensions", {})["websocket.http.response"] = {}
        pinging = asyncio.create_task(self._ping())
        try:
            await super().run()
        finally:
            pinging.cancel()

    async def _ping(self) -> None:
        """An application cannot. Without traffic an ingress cuts the socket, and a vanished client is never missed."""
        while not self.closed:
            if self.accepted:
                self.transport.write(_PING)
            await asyncio.sleep(KEEP_ALIVE_SECONDS)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_with_reason() -> Message:
            message = await receive()
            return {"reason": self.close_reason, **message} if message["type"] == "websocket.disconnect" else message

        async def send_or_refuse(message: Message) -> None:
            """By itself it refuses a handshake only with a bare 403."""
            if message["type"] == "websocket.http.response.start":
                status = HTTPStatus(message["status"])
                lines = [f"HTTP/1.1 {status.value} {status.phrase}".encode(), b"connection: close"]
                lines += [b"%s: %s" % header for header in message["headers"] if header[0] != b"connection"]
                self.transport.write(b"\r\n".join([*lines, b"", b""]))
            elif message["type"] == "websocket.http.response.body":
                self.transport.write(message["body"])
                if not message.get("more_body"):
                    self.transport.close()
            else:
                await send(message)

        await self._application(scope, receive_with_reason, send_or_refuse)

    def _unmask(self, payload: bytes, masking_key: bytes) -> bytes:
        """Its own goes byte by byte, and every other request would wait for a large message."""
        mask = (masking_key * (len(payload) // 4 + 1))[: len(payload)]
        return (int.from_bytes(payload) ^ int.from_bytes(mask)).to_bytes(len(payload))
