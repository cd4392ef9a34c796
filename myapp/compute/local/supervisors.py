"""The backend's connections to the launcher and to the supervisors that it forks."""

import asyncio
import json
import marshal
import os
import resource
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from myapp.compute.local import runner
from myapp.compute.local.options import Isolation
from myapp.compute.local.runner.plan import DONE, LENGTH_BYTES, Host, Plan

_MAX_IDLE = 32  # more than a burst of short tasks keeps busy
_WANTED_DESCRIPTORS = 4096  # one for each running task; macOS starts with 256
_GREETING_SECONDS = 30


class Launcher:
    def __init__(self, host: Host) -> None:
        self._loop = asyncio.get_running_loop()
        self._socket, theirs = socket.socketpair()
        self._greeting = b""
        # macOS may discard a socket in transit that nobody else holds, so each is kept until the launcher has it.
        self._in_transit: deque[socket.socket] = deque()
        self.is_open = True
        entry = os.path.join(os.path.dirname(runner.__file__), "__main__.py")
        with theirs:
            starter = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", "utf8", entry, str(theirs.fileno()), json.dumps(host)],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"},
                start_new_session=True,
            )
        threading.Thread(target=starter.wait, daemon=True).start()  # it exits as soon as it has forked
        self._socket.setblocking(False)
        self._loop.add_reader(self._socket, self._read)

    def isolation(self) -> Isolation:
        """Blocks until the launcher has tried."""
        while self.is_open and not self._greeting.endswith(b"\n"):
            self._socket.settimeout(_GREETING_SECONDS)
            self._read()
        if self.is_open:
            self._socket.setblocking(False)
        if not self._greeting.endswith(b"\n"):
            return Isolation("unavailable", f"the launcher could not be started with {sys.executable}")
        return Isolation(**json.loads(self._greeting))

    def connect(self) -> socket.socket:
        """A socket to a new supervisor. It closes if there is none."""
        ours, theirs = socket.socketpair()
        self._in_transit.append(theirs)
        try:
            socket.send_fds(self._socket, [b"+"], [theirs.fileno()])
        except OSError:
            self.close()
        return ours

    def _read(self) -> None:
        try:
            data = self._socket.recv(4096)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self.close()
            return
        if not self._greeting.endswith(b"\n"):
            line, end, data = data.partition(b"\n")
            self._greeting += line + end
        for _ in data:
            self._in_transit.popleft().close()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._loop.remove_reader(self._socket)
            self._socket.close()
        while self._in_transit:
            self._in_transit.pop().close()


class Assignment:
    """A plan in a supervisor's hands."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self.notify = notify
        self.is_over = False
        """The supervisor finished it, declined it or died. The journal tells which."""


class _Connection(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self, pool: "Supervisors") -> None:
        self._pool = pool
        self.assignment: Assignment | None = None

    def data_received(self, data: bytes) -> None:
        if data.endswith(DONE):
            self._end_assignment()
            self._pool.take_back(self)
        elif self.assignment:
            self.assignment.notify()

    def connection_lost(self, exc: Exception | None) -> None:
        self._end_assignment()
        self._pool.forget(self)

    def _end_assignment(self) -> None:
        if self.assignment:
            self.assignment.is_over = True
            self.assignment.notify()
            self.assignment = None


class Supervisors:
    """Forking Python costs as much as a short task, so supervisors are used again."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._launcher: Launcher | None = None
        self._all: set[_Connection] = set()
        self._idle: deque[_Connection] = deque()

    @property
    def launcher(self) -> Launcher:
        if self._launcher is None or not self._launcher.is_open:
            _allow_more_descriptors()
            self._launcher = Launcher(self._host)
        return self._launcher

    async def assign(self, plan: Plan, notify: Callable[[], None]) -> Assignment:
        message, assignment = marshal.dumps(dict(plan)), Assignment(notify)
        connection = self._idle.popleft() if self._idle else await self._connect()
        if connection.transport.is_closing():
            assignment.is_over = True
        else:
            connection.assignment = assignment
            connection.transport.write(len(message).to_bytes(LENGTH_BYTES) + message)
        return assignment

    async def _connect(self) -> _Connection:
        connection, loop = _Connection(self), asyncio.get_running_loop()
        connection.transport, _ = await loop.create_unix_connection(lambda: connection, sock=self.launcher.connect())
        if not connection.transport.is_closing():
            self._all.add(connection)
        return connection

    def take_back(self, connection: _Connection) -> None:
        if len(self._idle) < _MAX_IDLE:
            self._idle.append(connection)
        else:
            connection.transport.close()

    def forget(self, connection: _Connection) -> None:
        self._all.discard(connection)
        with suppress(ValueError):
            self._idle.remove(connection)

    def close(self) -> None:
        for connection in self._all:
            connection.transport.abort()
        if self._launcher:
            self._launcher.close()


def _allow_more_descriptors() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED_DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _WANTED_DESCRIPTORS)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
