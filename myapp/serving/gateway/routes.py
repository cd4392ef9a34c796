"""A gateway's view of a service, and which of its revisions and replicas gets a request."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import count

from myapp.proxy.forwarding import RawHeaders
from myapp.serving.gateway.lanes import Backend, Lane
from myapp.serving.gateway.meters import Meter
from myapp.serving.gateway.rates import Bucket, bucket_for
from myapp.serving.models import Revision, Service
from myapp.serving.specs import Limits

_turns = count(1)


@dataclass
class Key:
    id: int
    service_id: int
    expires: float
    bucket: Bucket | None


class Route:
    def __init__(self, service: Service) -> None:
        self.id, self.uid = service.id, service.uid
        self.bucket: Bucket | None = None
        self.body_bytes = 0
        """Of its requests, in memory."""
        self.waiting = 0
        self._credit = 0.0
        self._weights: list[tuple[int, float]] = []
        self.update(service, [], None)

    def update(self, service: Service, lanes: list[Lane], ended: Revision | None) -> None:
        """`ended` is the newest revision, if it is not live."""
        self.project, self.name, self.needs_key = service.project.name, service.name or "", service.needs_key
        self.limits = Limits.model_construct(**service.limits)
        self.bucket = bucket_for(self.bucket, f"service {self.id}", self.limits.requests_per_second, self.limits.burst)
        self.lanes = lanes
        self.main = [lane for role in ("stable", "next") for lane in lanes if lane.role == role]
        self.canaries = [lane for lane in lanes if lane.role == "canary"]
        self.shadows = [lane for lane in lanes if lane.role == "shadow"]
        self.closure: str | None = None
        """Why it answers nobody."""
        if service.is_stopped:
            self.closure = f"The service {self.name!r} is stopped. A developer of its project can start it."
        elif not self.main:
            cause = ended.cause if ended and ended.cause else "Deploy one."
            self.closure = f"The service {self.name!r} has no revision that serves. {cause}"
        if (weights := [(lane.id, lane.percent) for lane in self.canaries]) != self._weights and lanes:
            self._weights, self._credit = weights, 0
            for lane in self.canaries:
                lane.credit = 0

    @property
    def meter(self) -> Meter:
        """Counts what no revision was asked to answer."""
        return self.main[0].meter if self.main else Meter()

    def canary_for(self, headers: RawHeaders) -> Lane | None:
        """By a header's rule, or else by smooth weighted rotation, which keeps each share exact to a request or two."""
        for lane in self.canaries:
            if lane.header in headers:
                return lane
        if not self.canaries:
            return None
        self._credit += 100
        for lane in self.canaries:
            lane.credit += lane.percent
            self._credit -= lane.percent
        richest = max(self.canaries, key=lambda lane: lane.credit)
        if richest.credit > self._credit:
            richest.credit -= 100
            return richest
        self._credit -= 100
        return None

    def shadows_due(self) -> list[Lane]:
        """Those that get a copy of this request."""
        due = []
        for lane in self.shadows:
            lane.credit += lane.percent
            if lane.credit >= 100:
                lane.credit -= 100
                due.append(lane)
        return due


def least_busy(lanes: Iterable[Lane], now: float, shunned: Container[Backend] = ()) -> Backend | None:
    """Equals take turns. One that is shunned is taken only if there is no other."""
    usable = [backend for lane in lanes for backend in lane.backends if backend.aside_until <= now]
    if not usable:
        return None
    chosen = min(usable, key=lambda backend: (backend in shunned, backend.in_flight, backend.last_turn))
    chosen.last_turn = next(_turns)
    return chosen
