"""Connections to one upstream, kept open between requests."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import h11

from myapp.proxy.forwarding.errors import BadGatewayError, GatewayTimeoutError

_DIAL_SECONDS = 30
_IDLE_SECONDS = 60
_SURELY_OPEN_SECONDS = 1.5  # servers close an idle connection after as little as 2 s
_MOST_IDLE = 32
_READ_BYTES = 256 * 1024


class Connection:
    """It reads only when asked to and writes without a buffer, so a slow end slows the other."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self.http = h11.Connection(h11.CLIENT)
        self.idle_since: float | None = None
        """None until it has served a request."""

    async def write(self, data: bytes) -> None:
        if data:
            await asyncio.get_running_loop().sock_sendall(self._socket, data)

    async def read(self) -> None:
        self.http.receive_data(await asyncio.get_running_loop().sock_recv(self._socket, _READ_BYTES))

    def is_quiet(self) -> bool:
        """The server has neither closed it nor sent what nobody asked for."""
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError) and self.http.trailing_data == (b"", False)
        return False

    def close(self) -> None:
        self._socket.close()


class Upstream:
    """`dial` gives a connected, non-blocking socket. `name` begins the sentences of errors, as "The notebook" does."""

    def __init__(self, name: str, dial: Callable[[], Awaitable[socket.socket]], answer_seconds: float = 600) -> None:
        self.name, self._dial = name, dial
        self.answer_seconds = answer_seconds
        """How long it may take to begin an answer. The rest may take any time."""
        self._idle: dict[Connection, asyncio.TimerHandle] = {}

    async def dial(self) -> socket.socket:
        try:
            async with asyncio.timeout(_DIAL_SECONDS):
                connected = await self._dial()
        except TimeoutError:
            raise GatewayTimeoutError(f"{self.name} took no connection within {_DIAL_SECONDS} s.") from None
        except OSError as error:
            raise BadGatewayError(f"{self.name} cannot be reached: {error.strerror or error}.") from None
        with suppress(OSError):  # it need not be TCP
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connected

    async def take(self, *, can_repeat: bool) -> Connection:
        """A request that cannot be repeated gets no connection that the server might be closing just now."""
        oldest = time.monotonic() - (_IDLE_SECONDS if can_repeat else _SURELY_OPEN_SECONDS)
        for connection in reversed(list(self._idle)):
            if (connection.idle_since or 0) < oldest:
                break
            if connection.is_quiet():
                self._idle.pop(connection).cancel()
                return connection
            self._discard(connection)
        return Connection(await self.dial())

    def give_back(self, connection: Connection) -> None:
        http = connection.http
        if not (http.our_state is http.their_state is h11.DONE):
            connection.close()
            return
        if len(self._idle) >= _MOST_IDLE:
            self._discard(next(iter(self._idle)))
        http.start_next_cycle()
        connection.idle_since = time.monotonic()
        self._idle[connection] = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._discard, connection)

    def _discard(self, connection: Connection) -> None:
        self._idle.pop(connection).cancel()
        connection.close()
