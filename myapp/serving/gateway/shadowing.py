"""Copies of requests. Nothing that becomes of one reaches the caller."""

import asyncio
import time
from contextlib import suppress

from starlette.types import Message

from myapp.errors import RefusedError
from myapp.serving.gateway.attempts import Attempt, UnreachedError
from myapp.serving.gateway.lanes import Lane
from myapp.serving.gateway.paths import is_open
from myapp.serving.gateway.reporting import Reporter
from myapp.serving.gateway.routes import Route, least_busy
from myapp.serving.gateway.visits import Visit

MOST_COPIES = 64
"""Under way at one replica."""
_MOST_BYTES = 64 * 2**20
"""Of all copies' bodies. They have a bound of their own, so that a slow shadow takes no room from callers."""


class Shadows:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._tasks: set[asyncio.Task[None]] = set()
        self._bytes = 0

    def copy(self, visit: Visit, route: Route) -> None:
        for lane in route.shadows_due():
            if is_open(lane.server, visit.path):
                task = asyncio.create_task(self._send(visit, route, lane))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)

    async def _send(self, visit: Visit, route: Route, lane: Lane) -> None:
        began, limits = time.monotonic(), route.limits
        backend = least_busy([lane], began)
        if not lane.backends:
            self._reporter.demand(lane)
        if not backend or backend.in_flight >= min(MOST_COPIES, limits.max_in_flight) or self._bytes > _MOST_BYTES:
            lane.meter.count("shed")
            return
        attempt = Attempt(visit, backend, limits.timeout_seconds)
        self._bytes += len(visit.body)
        backend.in_flight += 1
        lane.meter.occupy(1)
        try:
            with suppress(RefusedError, UnreachedError, TimeoutError):
                async with asyncio.timeout(2 * limits.timeout_seconds):  # no caller would leave an endless stream
                    await attempt.ask(_discard, can_repeat=False)
        finally:
            self._bytes -= len(visit.body)
            backend.in_flight -= 1
            lane.meter.occupy(-1)
            if attempt.outcome:
                lane.meter.count(attempt.outcome, (attempt.answered_at or time.monotonic()) - began)


async def _discard(message: Message) -> None:
    pass
