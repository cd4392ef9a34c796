"""Counts of traffic that add up, whether over seconds, revisions or gateways."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol

from myapp.serving.traffic.models import LATENCY_BOUNDS_MS

Outcome = Literal["answered", "refused", "error", "shed"]
_LAST_BUCKET = len(LATENCY_BOUNDS_MS) - 1


class Counts(Protocol):
    requests: int
    errors: int
    refused: int
    shed: int
    busy_seconds: float


@dataclass
class Load:
    """The fields mean what those of a `TrafficSample` do."""

    requests: int = 0
    errors: int = 0
    refused: int = 0
    shed: int = 0
    busy_seconds: float = 0
    latencies: Counter[str] = field(default_factory=Counter)

    def count(self, outcome: Outcome, seconds: float) -> None:
        self.requests += 1
        if outcome == "shed":  # at once, which would flatter the latencies
            self.shed += 1
            return
        self.errors += outcome == "error"
        self.refused += outcome == "refused"
        self.latencies[str(min(bisect_left(LATENCY_BOUNDS_MS, seconds * 1000), _LAST_BUCKET))] += 1

    def add(self, other: Counts, latencies: dict[str, int]) -> None:
        self.requests += other.requests
        self.errors += other.errors
        self.refused += other.refused
        self.shed += other.shed
        self.busy_seconds += other.busy_seconds
        self.latencies.update(latencies)

    def as_row(self, revision_id: int, at: datetime, seconds: int) -> dict[str, object]:
        return {**vars(self), "revision_id": revision_id, "at": at, "seconds": seconds}

    @property
    def attempted(self) -> int:
        """The requests that the revision was asked to answer."""
        return self.requests - self.shed

    @property
    def error_percent(self) -> float | None:
        return 100 * self.errors / self.attempted if self.attempted else None

    def latency_ms(self, quantile: float) -> float | None:
        """Interpolated within a bucket, whose ends are 41% apart."""
        rank = quantile * self.latencies.total()
        for bucket in sorted(map(int, self.latencies)):
            count = self.latencies[str(bucket)]
            if count and rank <= count:
                low = LATENCY_BOUNDS_MS[bucket - 1] if bucket else 0
                return round(low + (LATENCY_BOUNDS_MS[bucket] - low) * rank / count, 3)
            rank -= count
        return None
