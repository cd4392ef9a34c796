"""Counts one revision's requests in one gateway."""

import time

from myapp.serving.traffic.loads import Load, Outcome


class Meter:
    def __init__(self) -> None:
        self.under_way = 0
        """At a replica, or waiting for one."""
        self.total = Load()
        """Since the gateway started, up to the last second that was closed."""
        self.total_seconds = 0.0
        self.retries = 0
        self._second, self._seconds = Load(), 0.0
        self._changed_at = time.monotonic()

    def occupy(self, change: int) -> None:
        now = time.monotonic()
        self._second.busy_seconds += self.under_way * (now - self._changed_at)
        self.under_way += change
        self._changed_at = now

    def count(self, outcome: Outcome, seconds: float = 0) -> None:
        self._second.count(outcome, seconds)
        self._seconds += seconds

    def close_second(self) -> Load | None:
        """None if nothing happened."""
        self.occupy(0)
        second = self._second
        if not (second.requests or second.busy_seconds):
            return None
        self.total.add(second, second.latencies)
        self.total_seconds += self._seconds
        self._second, self._seconds = Load(), 0.0
        return second
