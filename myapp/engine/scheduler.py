"""Runs the engine's routines: generators that yield whatever they wait for.

An event wakes only the routines that it concerns, so its cost does not grow with the size of the run.
"""

import heapq
from collections import deque
from collections.abc import Generator, Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True, eq=False)
class Wait:
    """Sleep until one of the topics is signalled or the time comes. With neither, just let the others go first."""

    topics: tuple[Hashable, ...] = ()
    until: datetime | None = None


@dataclass(slots=True, eq=False)
class Slots:
    """A `parallelism` limit. Yield it to queue for a slot."""

    limit: int
    used: int = 0
    queue: "deque[Routine]" = field(default_factory=deque)
    explained: bool = False
    """Whether the timeline has said that some are queueing."""


Steps = Generator[Wait | Slots, None, T]


@dataclass(slots=True, eq=False)
class Routine:
    """Signalled as a topic when it is done."""

    steps: Steps[object]
    wait: Wait | None = None
    done: bool = False


def join(routines: Iterable[Routine]) -> Steps[None]:
    for routine in routines:
        while not routine.done:
            yield Wait((routine,))


class Scheduler:
    def __init__(self) -> None:
        self._ready: deque[Routine] = deque()
        self._sleepers: dict[Hashable, dict[Routine, None]] = {}
        self._timers: list[tuple[datetime, int, Wait, Routine]] = []
        self._tie_breaker = count()
        self._contested: dict[Slots, None] = {}

    def spawn(self, steps: Steps[object]) -> Routine:
        routine = Routine(steps)
        self._ready.append(routine)
        return routine

    def signal(self, topic: Hashable) -> None:
        for routine in self._sleepers.pop(topic, ()):
            self._wake(routine)

    def release(self, slots: Slots) -> None:
        slots.used -= 1
        self._contested[slots] = None

    def run(self, now: datetime, budget: int) -> None:
        """Resume routines until all of them wait, or `budget` times."""
        while (due := self.next_timer()) and due <= now:
            self._wake(heapq.heappop(self._timers)[3])
        for _ in range(budget):
            # Slots are handed out last: by then failures are known, and running tasks have counted themselves.
            if not self._ready and not self._admit_one():
                return
            self._resume(self._ready.popleft())

    @property
    def busy(self) -> bool:
        return bool(self._ready or self._contested)

    def next_timer(self) -> datetime | None:
        while self._timers and self._timers[0][3].wait is not self._timers[0][2]:
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else None

    def _resume(self, routine: Routine) -> None:
        wanted = next(routine.steps, None)
        if wanted is None:
            routine.done = True
            self.signal(routine)
        elif isinstance(wanted, Slots):
            wanted.queue.append(routine)
            self._contested[wanted] = None
        elif wanted.topics or wanted.until:
            routine.wait = wanted
            for topic in wanted.topics:
                self._sleepers.setdefault(topic, {})[routine] = None
            if wanted.until:
                heapq.heappush(self._timers, (wanted.until, next(self._tie_breaker), wanted, routine))
        else:
            self._ready.append(routine)

    def _wake(self, routine: Routine) -> None:
        for topic in routine.wait.topics if routine.wait else ():
            if sleepers := self._sleepers.get(topic):
                sleepers.pop(routine, None)
                if not sleepers:
                    del self._sleepers[topic]
        routine.wait = None
        self._ready.append(routine)

    def _admit_one(self) -> bool:
        while self._contested:
            slots = next(iter(self._contested))
            if slots.queue and slots.used < slots.limit:
                slots.used += 1
                self._ready.append(slots.queue.popleft())
                return True
            del self._contested[slots]
        return False
