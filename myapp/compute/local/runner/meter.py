"""Measures a task's CPU and memory. A task that ends before the first look pays for no look."""

import json
import os
import resource
import sys
import time
from contextlib import suppress
from typing import TypedDict

from . import processes
from .files import write_file

_FIRST_LOOK_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 2.0
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Reading(TypedDict):
    """The file `usage` in the task's folder, which the worker samples."""

    format: int
    at: float
    cpu_seconds: float
    memory: int
    memory_peak: int
    memory_pressure: float | None
    """Memory in use over its limit, for the limit that is closest."""


class Totals(TypedDict):
    seconds: float
    cpu_seconds: float
    memory_mean: int
    memory_peak: int


class Meter:
    def __init__(self, folder: str, member: str = "") -> None:
        self._file = _reading_path(folder, member)
        self.restart()

    @property
    def has_figures(self) -> bool:
        return True

    def restart(self) -> None:
        self._began = self._looked = time.monotonic()
        self.look_at = self._began + _FIRST_LOOK_SECONDS
        self._cpu = self._reaped_cpu = self._byte_seconds = 0.0
        self._memory = self._peak = self._largest_resident = self._largest_mapped = 0

    def count_ended(self, used: resource.struct_rusage) -> None:
        """What the kernel counted for a process, and for all that this one had waited for."""
        self._reaped_cpu += used.ru_utime + used.ru_stime
        self._largest_resident = max(self._largest_resident, used.ru_maxrss * _MAXRSS_UNIT)

    def look(self, scopes: list[tuple[list[processes.Process], int | None]], since: float) -> None:
        """Each scope is some processes with their limit, and the last has them all. `since` began the search."""
        tree = scopes[-1][0]
        own = {process: processes.own_memory(process) for process in tree}
        self._memory = sum(own.values())
        self._peak = max(self._peak, self._memory)
        self._largest_mapped = max([self._largest_mapped, *(each.resident - own[each] for each in tree)])
        # A process that ends during the search is missed once, so the sum can dip.
        self._cpu = max(self._cpu, self._reaped_cpu + sum(process.cpu_seconds for process in tree))
        now = time.monotonic()
        self._byte_seconds += self._memory * (now - self._looked)
        self._looked = now
        # However large the tree, looking takes at most a hundredth of a core.
        pause = min(max(_FIRST_LOOK_SECONDS, (now - self._began) / 4), _LONGEST_PAUSE_SECONDS)
        self.look_at = now + max(pause, 100 * (time.process_time() - since))
        pressure = max((sum(map(own.__getitem__, some)) / limit for some, limit in scopes if limit), default=None)
        reading = Reading(
            format=1,
            at=time.time(),
            cpu_seconds=self._cpu,
            memory=self._memory,
            memory_peak=self._peak,
            memory_pressure=pressure,
        )
        with suppress(OSError):  # a full disk is no reason to end the task
            write_file(f"{self._file}.partial", json.dumps(reading).encode(), 0o600)
            os.rename(f"{self._file}.partial", self._file)

    def totals(self) -> Totals:
        now = time.monotonic()
        seconds = now - self._began
        # The kernel's figure has the spikes between looks. But it counts mapped files, and a child starts with ours.
        spike = self._largest_resident - self._largest_mapped
        if self._peak and self._largest_resident <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _MAXRSS_UNIT:
            spike = 0
        peak = max(self._peak, spike)
        mean = (self._byte_seconds + self._memory * (now - self._looked)) / seconds if self._peak else peak
        cpu_seconds = round(max(self._cpu, self._reaped_cpu), 6)
        return Totals(seconds=round(seconds, 6), cpu_seconds=cpu_seconds, memory_mean=round(mean), memory_peak=peak)


class OutsideMeter(Meter):
    """For processes that are not our children. Those that are, the engine's commands, do not count."""

    @property
    def has_figures(self) -> bool:
        return self._peak > 0

    def count_ended(self, used: resource.struct_rusage) -> None:
        pass

    def count_cpu(self, seconds: float) -> None:
        """Of a container that has ended, as it was last seen."""
        self._reaped_cpu += seconds


def _reading_path(folder: str, member: str) -> str:
    return f"{folder}/{member}.usage" if member else f"{folder}/usage"


def last_reading(folder: str, member: str = "") -> Reading | None:
    """Of a task, or of one member of its gang."""
    try:
        with open(_reading_path(folder, member), "rb") as file:
            reading: Reading = json.load(file)
    except (OSError, ValueError):  # a power cut can leave it empty
        return None
    return reading
