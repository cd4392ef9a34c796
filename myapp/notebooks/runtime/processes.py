"""Whether the processes that were started in a notebook are at work."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_MARK = "CUBEYARD_NOTEBOOK"
_BUSY_SHARE = 0.1  # of one core; editors and kernels at rest take a few hundredths
_SHORTEST_WINDOW_SECONDS = 1


class Process(NamedTuple):
    id: int
    parent: int
    is_in_foreground: bool
    """Its group has its terminal."""
    cpu_seconds: float


class Processes:
    def __init__(self, uid: str) -> None:
        os.environ[_MARK] = uid  # a job that has lost its parent still has this
        self._mark = f"{_MARK}={uid}\0".encode()
        self._used: dict[int, float] | None = None
        self._measured_at = 0.0

    def are_busy(self) -> bool:
        """A shell waits for a command, or they have been computing since the last call."""
        own = self._own()
        return self._have_computed(own) or any(map(_is_job, own))

    def _have_computed(self, own: list[Process]) -> bool:
        if (window := time.monotonic() - self._measured_at) < _SHORTEST_WINDOW_SECONDS:
            return False
        before, self._used = self._used, {each.id: each.cpu_seconds for each in own}
        self._measured_at = time.monotonic()
        if before is None:
            return False
        return sum(max(0, used - before.get(each, 0)) for each, used in self._used.items()) >= _BUSY_SHARE * window

    def _own(self) -> list[Process]:
        every = list(read_proc() if os.path.exists("/proc/self/stat") else read_ps())
        found = {os.getpid(), *(each.id for each in every if self._is_marked(each.id))}
        while children := {each.id for each in every if each.parent in found} - found:
            found |= children
        return [each for each in every if each.id in found and each.id != os.getpid()]

    def _is_marked(self, process: int) -> bool:
        with suppress(OSError), open(f"/proc/{process}/environ", "rb") as file:
            return self._mark in file.read()
        return False


def _is_job(process: Process) -> bool:
    with suppress(OSError):
        return process.is_in_foreground and os.getsid(process.id) != process.id  # the shell leads the session
    return False


def read_proc() -> Iterator[Process]:
    tick = os.sysconf("SC_CLK_TCK")
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
            yield Process(int(name), int(fields[1]), fields[2] == fields[5], sum(map(int, fields[11:15])) / tick)


def read_ps() -> Iterator[Process]:
    """For macOS."""
    command = ["ps", "-A", "-o", "pid=,ppid=,pgid=,tpgid=,time="]
    for line in subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines():
        process, parent, group, foreground, used = line.split()
        days, _, clock = used.rpartition("-")
        seconds = sum(float(part) * 60**place for place, part in enumerate(reversed(clock.split(":"))))
        yield Process(int(process), int(parent), group == foreground, int(days or 0) * 86_400 + seconds)
