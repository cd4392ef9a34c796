"""One request and its answer on a connection."""

import asyncio
from contextlib import suppress

from starlette.types import Send

from myapp.proxy.forwarding.connections import Connection, Upstream
from myapp.proxy.forwarding.errors import BadGatewayError, UnansweredError
from myapp.proxy.forwarding.messages import Answer, MalformedError

_FIRST_BYTES = 64 * 1024  # a larger buffer is mapped and unmapped for each read, which costs more than a small answer
_LATER_BYTES = 256 * 1024


class Exchange:
    def __init__(self, upstream: Upstream, connection: Connection, method: str) -> None:
        self._upstream, self._connection = upstream, connection
        self.answer = Answer(method)
        self._has_asked = False

    def close(self) -> None:
        self.answer.close()
        if self._has_asked and self.answer.is_whole and self.answer.keeps_alive:
            self._upstream.give_back(self._connection)
        else:
            self._connection.close()

    async def ask(self, data: bytes | memoryview, *, is_last: bool = True) -> bool:
        """False if the server takes no more. It may still have answered, without reading everything."""
        try:
            await self._connection.write(data)
        except OSError:
            return False
        self._has_asked = is_last
        return True

    async def read_head(self) -> Answer:
        while not self.answer.status:
            await self.read_more()
        return self.answer

    async def read_more(self) -> None:
        answer, name = self.answer, self._upstream.name
        try:
            answer.feed(await self._connection.read(_LATER_BYTES if answer.received >= _FIRST_BYTES else _FIRST_BYTES))
        except (OSError, MalformedError):
            if not answer.received:
                raise UnansweredError(f"{name} closed the connection without an answer.") from None
            raise BadGatewayError(f"{name} gave an answer that is not whole and valid HTTP.") from None

    async def relay_body(self, send: Send, silent_seconds: float | None = None) -> bool:
        """False if it broke off. It is left incomplete then, so that no client takes a part for the whole."""
        answer = self.answer
        with suppress(OSError, BadGatewayError):
            while True:
                if answer.parts or answer.is_whole:
                    body = answer.take_body()
                    await send({"type": "http.response.body", "body": body, "more_body": not answer.is_whole})
                if answer.is_whole:
                    return True
                await asyncio.sleep(0)  # a fast download must not keep other requests waiting
                async with asyncio.timeout(silent_seconds):
                    await self.read_more()
        return False
