"""The workers' cores and GPUs as lock files of the driver, since a recipe may hand out several sets of jobs at once."""

from __future__ import annotations

import contextlib
import fcntl
import time
from pathlib import Path
from typing import NamedTuple

_POLL_SECONDS = 0.05


class Seat(NamedTuple):
    worker: int
    gpus: list[int]
    locks: contextlib.ExitStack


class Slots:
    def __init__(self, folder: Path, workers: int, cores: int, gpus: int) -> None:
        self._folder, self._workers, self._cores, self._gpus = folder, workers, cores, gpus
        folder.mkdir(exist_ok=True)

    def take(self, threads: int, gpus: int) -> Seat:
        """Waits for room, and tries the workers in turn. A job that is too large for a worker gets it whole."""
        with open(self._folder / "turn", "a+") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)  # held while waiting, so that small jobs cannot starve a large one
            turn.seek(0)
            first = int(turn.read() or 0)
            while True:
                for step in range(self._workers):
                    if seat := self._seat_in((first + step) % self._workers, threads, gpus):
                        turn.truncate(0)
                        turn.write(str(seat.worker + 1))
                        return seat
                time.sleep(_POLL_SECONDS)

    def _seat_in(self, worker: int, threads: int, gpus: int) -> Seat | None:
        with contextlib.ExitStack() as locks:
            if self._lock(locks, f"{worker}-core", self._cores, threads) is None:
                return None
            devices = self._lock(locks, f"{worker}-gpu", self._gpus, gpus)
            return None if devices is None else Seat(worker, devices, locks.pop_all())

    def _lock(self, locks: contextlib.ExitStack, name: str, present: int, wanted: int) -> list[int] | None:
        taken: list[int] = []
        for index in range(present):
            if len(taken) == wanted:
                break
            file = open(self._folder / f"{name}-{index}", "w")  # noqa: SIM115
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.close()
            else:
                locks.enter_context(file)
                taken.append(index)
        return taken if len(taken) == min(wanted, present) else None
