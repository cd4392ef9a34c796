"""Carries an admitted request to a replica that answers it, waiting and trying again where that is safe."""

import asyncio
import time
from contextlib import suppress

from starlette.types import Message

from myapp.errors import UnavailableError
from myapp.proxy.forwarding import IDEMPOTENT, BadGatewayError
from myapp.serving.gateway.attempts import Attempt, BrokenError, DeclinedError, UnreachedError
from myapp.serving.gateway.directory import Directory
from myapp.serving.gateway.lanes import Backend, Lane
from myapp.serving.gateway.paths import check_is_open
from myapp.serving.gateway.refusals import OverloadedError, SlowCallerError
from myapp.serving.gateway.reporting import Reporter
from myapp.serving.gateway.routes import Route, least_busy
from myapp.serving.gateway.visits import Visit
from myapp.serving.traffic.loads import Outcome

_MOST_BROKEN = 2
"""Replicas that may break under one request. It may be the request that kills them."""
_PROBATIONS = (0.05, 0.5, 2.0)
"""Seconds, before each time that it is sent again to one that broke."""


class Delivery:
    def __init__(self, visit: Visit, route: Route, directory: Directory, reporter: Reporter) -> None:
        self._visit, self._route, self._directory, self._reporter = visit, route, directory, reporter
        self._canary = None if visit.pinned else route.canary_for(visit.scope["headers"])
        self._broken: set[Backend] = set()
        self._missed: set[Backend] = set()
        """Those that took no connection."""
        self._breaks = 0
        self._was_declined = False
        self._is_owed = False
        """It has waited or been tried, so it is no longer turned away as overload."""
        self._gives_up_at: float | None = None
        self._outcomes: dict[Lane, tuple[Outcome, float]] = {}
        """The last at each revision. A failure that another of its own replicas made up for is none of its."""

    async def run(self) -> None:
        again = None
        try:
            while True:
                backend, again = again or self._choose() or await self._wait(), None
                try:
                    return await self._try(backend)
                except UnreachedError:
                    self._after_miss(backend)
                except DeclinedError as declined:
                    again, self._was_declined = declined.instead, True
                except BrokenError as error:
                    again = self._after_break(backend, error)
                backend.lane.meter.retries += 1
                self._is_owed = True
                if again is not backend and backend.lane is self._canary:
                    self._canary = None
        finally:
            for lane, (outcome, seconds) in self._outcomes.items():
                lane.meter.count(outcome, seconds)

    def _lanes(self) -> list[Lane]:
        return [self._visit.pinned] if self._visit.pinned else self._route.main

    def _choose(self) -> Backend | None:
        route, now = self._route, time.monotonic()
        if canary := self._canary:
            if (backend := least_busy([canary], now)) and backend.in_flight < route.limits.max_in_flight:
                return backend
            if not canary.backends:
                self._reporter.demand(canary)
        backend = least_busy(self._lanes(), now, self._broken | self._missed)
        if backend and backend.in_flight >= route.limits.max_in_flight and not self._is_owed:
            backend.lane.meter.count("shed")
            raise OverloadedError(
                f"The service {route.name!r} is overloaded: each replica has {route.limits.max_in_flight} requests "
                "under way. Try again shortly, or let it have more replicas."
            )
        return backend

    def _deadline(self) -> float:
        """From when it first lacked a replica."""
        if self._gives_up_at is None:
            self._gives_up_at = time.monotonic() + self._route.limits.wait_seconds
        return self._gives_up_at

    async def _wait(self) -> Backend:
        route, deadline = self._route, self._deadline()
        if route.waiting >= route.limits.max_in_flight and not self._is_owed:
            route.meter.count("shed")
            raise OverloadedError(
                f"{route.waiting} requests already wait for a replica of the service {route.name!r}. Try again shortly."
            )
        self._is_owed = True
        while not (route.closure or (self._visit.pinned and self._visit.pinned not in route.lanes)):
            if backend := self._choose():
                return backend
            lanes, now = self._lanes(), time.monotonic()
            self._reporter.demand(lanes[0])
            if now >= deadline:
                self._outcomes.setdefault(lanes[0], ("shed", 0))
                raise UnavailableError(_why_none_is_ready(route, lanes))
            returns = [backend.aside_until for lane in lanes for backend in lane.backends]
            await self._hold(lanes[0], min([deadline, *returns]) - now)
        raise UnavailableError(route.closure or "The chosen revision ended before it had a replica.")

    async def _hold(self, lane: Lane, seconds: float) -> None:
        lane.waiting += 1
        self._route.waiting += 1
        lane.meter.occupy(1)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(max(seconds, 0.002)):  # the loop's timers count whole milliseconds
                    await self._directory.changed.wait()
        finally:
            lane.waiting -= 1
            self._route.waiting -= 1
            lane.meter.occupy(-1)

    async def _try(self, backend: Backend) -> None:
        visit, lane = self._visit, backend.lane
        check_is_open(lane.server, visit.path)
        attempt = Attempt(visit, backend, self._route.limits.timeout_seconds, self._stand_in_for)
        backend.in_flight += 1
        lane.meter.occupy(1)
        try:
            if visit.is_socket:
                await attempt.converse()
            else:
                await attempt.ask(self._send, can_repeat=self._can_repeat(lane), probation=self._probation(backend))
        finally:
            backend.in_flight -= 1
            lane.meter.occupy(-1)
            if attempt.outcome:
                self._outcomes[lane] = attempt.outcome, (attempt.answered_at or time.monotonic()) - visit.began
            if not backend.in_flight and backend not in lane.backends:
                self._reporter.hurry()

    async def _send(self, message: Message) -> None:
        """A caller who stops reading would keep a place at the replica for ever."""
        self._visit.has_begun, seconds = True, self._route.limits.timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                await self._visit.send(message)
        except TimeoutError:
            raise SlowCallerError(f"The caller read nothing of the answer for {seconds:g} s.") from None

    def _stand_in_for(self, backend: Backend) -> Backend | None:
        """A model server answers 503 while it loads or stops, which a gateway may learn of only later."""
        if backend.lane.server == "plain" or self._was_declined:
            return None
        other = least_busy(self._lanes(), time.monotonic(), {backend})
        return other if other and other is not backend and other.in_flight < self._route.limits.max_in_flight else None

    def _probation(self, backend: Backend) -> float | None:
        if backend in self._broken:
            return _PROBATIONS[self._breaks - 1]
        return 0 if self._broken else None  # it has few tries left, and wastes none on a stale connection

    def _can_repeat(self, lane: Lane) -> bool:
        return lane.server != "plain" or self._visit.method in IDEMPOTENT or b"idempotency-key" in self._visit.named

    def _after_miss(self, backend: Backend) -> None:
        """Two that are slow to fail are never both set aside, so it would go from one to the other for ever."""
        if self._deadline() <= time.monotonic() and backend in self._missed:
            raise UnavailableError(_why_none_is_ready(self._route, self._lanes()))
        self._missed.add(backend)

    def _after_break(self, backend: Backend, error: BrokenError) -> Backend | None:
        """The replica to try next, if it is this one."""
        if not self._can_repeat(backend.lane):
            raise BadGatewayError(
                f"{error} It may have acted on the request, which was therefore not sent again. "
                "The header Idempotency-Key allows that."
            ) from None
        self._broken.add(backend)
        if len(self._broken) >= _MOST_BROKEN or self._breaks >= len(_PROBATIONS):
            raise BadGatewayError(
                f"{error} That happened {self._breaks + 1} times with this request, which may be the cause. "
                "The replicas' logs say more."
            ) from None
        self._breaks += 1
        # Most likely it closed an idle connection just then. If it has died, a new one says so at once.
        return backend if error.was_reused and backend in backend.lane.backends else None


def _why_none_is_ready(route: Route, lanes: list[Lane]) -> str:
    troubles = [backend.trouble for lane in lanes for backend in lane.backends]
    cause = next(filter(None, [*troubles, *(lane.cause for lane in lanes)]), "One has been asked for.")
    return f"No replica of the service {route.name!r} was ready within {route.limits.wait_seconds:g} s. {cause}"
