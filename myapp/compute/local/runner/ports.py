"""Tasks share the machine's ports, so each waits for those that it is probed on.

Otherwise another program would answer its probe, and then its clients.
"""

import fcntl
import os
import socket
from collections.abc import Iterable

from .plan import Probe

_THIS_MACHINE = ("127.0.0.1", "localhost", "0.0.0.0", "::1")


class Ports:
    """A lock on a file for each port covers the time in which a daemon has started but does not listen yet."""

    def __init__(self, folder: str, probes: Iterable[Probe]) -> None:
        self._folder = folder
        self._hosts = {probe["port"]: probe["host"] for probe in probes if probe["port"]}
        self._locks: list[int] = []

    def take(self) -> tuple[int, str] | None:
        """Take all or none, so that two daemons never wait for each other. Returns a busy port and who has it."""
        for port, host in sorted(self._hosts.items()):
            if host in _THIS_MACHINE and (holder := self._take(host, port)):
                self.release()
                return port, holder
        return None

    def _take(self, host: str, port: int) -> str | None:
        self._locks.append(lock := os.open(f"{self._folder}/port-{port}", os.O_RDONLY | os.O_CREAT, 0o600))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return "another daemon or task"
        try:
            socket.create_connection((host, port), 0.5).close()
        except TimeoutError:  # a listener whose queue is full
            pass
        except OSError:
            return None
        return "another program"

    def release(self) -> None:
        while self._locks:
            os.close(self._locks.pop())
