"""Connections to one upstream, kept open between requests."""

import asyncio
import socket
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

from myapp.proxy.forwarding.errors import BadGatewayError, GatewayTimeoutError

_DIAL_SECONDS = 30
_IDLE_SECONDS = 60
_SURELY_OPEN_SECONDS = 1.5  # servers close an idle connection after as little as 2 s


class Connection:
    """It reads only when asked to and writes without a buffer, so a slow end slows the other."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._loop = asyncio.get_running_loop()
        self.idle_since: float | None = None
        """None until it has served a request."""

    async def write(self, data: bytes | memoryview) -> None:
        if data:
            await self._loop.sock_sendall(self._socket, data)

    async def read(self, most: int) -> bytes:
        return await self._loop.sock_recv(self._socket, most)

    def is_quiet(self) -> bool:
        """The server has neither closed it nor sent what nobody asked for."""
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def close(self) -> None:
        self._socket.close()


class Upstream:
    """`dial` gives a connected, non-blocking socket. `name` begins the sentences of errors, as "The notebook" does."""

    def __init__(
        self, name: str, dial: Callable[[], Awaitable[socket.socket]], answer_seconds: float = 600, most_idle: int = 32
    ) -> None:
        self.name, self._dial, self._most_idle = name, dial, most_idle
        self.answer_seconds = answer_seconds
        """How long it may take to begin an answer. The rest may take any time."""
        self._idle: deque[Connection] = deque()
        """Oldest first."""
        self._sweep: asyncio.TimerHandle | None = None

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
        while self._idle and (self._idle[-1].idle_since or 0) >= oldest:
            connection = self._idle.pop()
            if connection.is_quiet():
                return connection
            connection.close()
        return Connection(await self.dial())

    def give_back(self, connection: Connection) -> None:
        connection.idle_since = time.monotonic()
        self._idle.append(connection)
        if len(self._idle) > self._most_idle:
            self._idle.popleft().close()
        if self._sweep is None:
            self._close_expired()

    def close(self) -> None:
        """Its idle connections, and from now on each that is given back."""
        self._most_idle = 0
        while self._idle:
            self._idle.pop().close()

    def _close_expired(self) -> None:
        self._sweep = None
        while self._idle:
            if (left := (self._idle[0].idle_since or 0) + _IDLE_SECONDS - time.monotonic()) > 0:
                self._sweep = asyncio.get_running_loop().call_later(left, self._close_expired)
                return
            self._idle.popleft().close()
