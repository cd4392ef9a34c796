"""Wake-ups between processes. They carry no data: whoever wakes reads the database."""

import errno
import os
import secrets
import select
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

DRIVERS = "drivers"
"""Whoever drives runs has something new to look at."""
WATCH = "watch"
"""Held by a running `watch`."""
LEADER = "leader"
"""Held by the `watch`, or the command in its place, that follows the clusters."""
CHANGES = "changes"
"""A run's stored state has changed."""

ACCESS = "access"
"""Someone may have lost a right, or a feature view has changed. Streams check again, and memories forget."""
SUPERVISOR = "supervisor"
"""Held by a running `cubeyard up`."""

_STARTING = "."
_STARTING_SECONDS = 60  # a listener needs microseconds between making its pipe and publishing it


class Listener(Protocol):
    """Listen first and read the database second, and no change can be missed."""

    @property
    def id(self) -> str: ...

    def fileno(self) -> int:
        """Readable while a wake-up is pending."""

    def drain(self) -> bool:
        """Take all pending wake-ups, and say whether there were any."""

    def wait(self, timeout: float | None = None) -> bool:
        """Block until woken, then drain. False means that the time ran out."""

    def close(self) -> None: ...


class Wake(Protocol):
    def notify(self, topic: str, *, but: str = "") -> None:
        """Wake every listener, `but` the one with this id. Never blocks and never fails."""

    def listen(self, topic: str) -> Listener: ...

    def is_listening(self, topic: str, listener_id: str) -> bool:
        """False as soon as the listener's process has gone, however it ended. Only this home's listeners count."""

    def has_listeners(self, topic: str) -> bool: ...

    def sweep(self) -> int:
        """Remove what dead listeners left behind, and count it."""


class PipeListener:
    def __init__(self, folder: Path) -> None:
        self.id = f"{os.getpid()}-{secrets.token_hex(8)}"
        self._path = folder / self.id
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The pipe gets its public name only once it has a reader, so a public pipe without one is dead for good.
        starting = folder / f"{_STARTING}{self.id}"
        os.mkfifo(starting, 0o600)
        self._reader = os.open(starting, os.O_RDONLY | os.O_NONBLOCK)
        # Without a writer of its own, the pipe would read as ended whenever a notifier left.
        self._writer = os.open(starting, os.O_WRONLY | os.O_NONBLOCK)
        starting.rename(self._path)

    def fileno(self) -> int:
        return self._reader

    def drain(self) -> bool:
        try:
            return bool(os.read(self._reader, 1 << 16))  # all that a pipe holds
        except BlockingIOError:
            return False

    def wait(self, timeout: float | None = None) -> bool:
        poller = select.poll()
        poller.register(self._reader, select.POLLIN)
        poller.poll(None if timeout is None else max(timeout, 0) * 1000)
        return self.drain()

    def close(self) -> None:
        if self._reader >= 0:
            self._path.unlink(missing_ok=True)
            os.close(self._writer)
            os.close(self._reader)
            self._reader = self._writer = -1


class PipeWake:
    """One named pipe per listener, in a folder per topic. For processes on one machine."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def notify(self, topic: str, *, but: str = "") -> None:
        for name in set(self._listeners(topic)) - {but}:
            # A full pipe already holds a wake-up, and a lost one is made up for by the listener's slow timer.
            with suppress(OSError):
                self._reach(topic, name, b"!")

    def listen(self, topic: str) -> Listener:
        return PipeListener(self._folder / topic)

    def is_listening(self, topic: str, listener_id: str) -> bool:
        return self._reach(topic, listener_id)

    def has_listeners(self, topic: str) -> bool:
        return any(self._reach(topic, name) for name in self._listeners(topic))

    def sweep(self) -> int:
        removed = 0
        for pipe in self._folder.glob("*/*"):
            if not pipe.name.startswith(_STARTING):
                removed += not self._reach(pipe.parent.name, pipe.name)
                continue
            with suppress(FileNotFoundError):
                if time.time() - pipe.stat().st_mtime > _STARTING_SECONDS:
                    pipe.unlink()
                    removed += 1
        return removed

    def _listeners(self, topic: str) -> list[str]:
        try:
            return [name for name in os.listdir(f"{self._folder}/{topic}") if not name.startswith(_STARTING)]
        except OSError:
            return []

    def _reach(self, topic: str, name: str, data: bytes = b"") -> bool:
        """Whether the pipe has a reader. A pipe without one is removed."""
        path = f"{self._folder}/{topic}/{name}"
        try:
            pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
        except FileNotFoundError:
            return False
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
            with suppress(FileNotFoundError):
                os.unlink(path)
            return False
        try:
            if data:
                os.write(pipe, data)
        finally:
            os.close(pipe)
        return True
