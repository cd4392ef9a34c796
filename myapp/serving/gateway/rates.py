"""Rate limits, each shared out among the gateways by what they are asked for."""

from collections.abc import Iterable


def fair_share(limit: float, others: Iterable[float]) -> float:
    """What one gateway may use: the others keep what they need, up to an equal part."""
    demands = sorted(others)
    for index, demand in enumerate(demands):
        equal = limit / (len(demands) - index + 1)
        if demand >= equal:
            return equal
        limit -= demand
    return limit


class Bucket:
    """A token bucket. `name` is the same in every gateway."""

    def __init__(self, name: str, rate: float, burst: float | None) -> None:
        self.name = name
        self._share = 1.0
        self._asked = 0
        self._demand = 0.0
        self.resize(rate, burst)
        self._tokens, self._filled_at = self._burst, -float("inf")

    def resize(self, rate: float, burst: float | None) -> None:
        self.rate, self._burst = rate, burst or rate

    def seconds_to_wait(self, now: float) -> float:
        """0 if a request may pass, which then calls `spend`."""
        self._asked += 1
        rate = self.rate * self._share
        self._tokens = min(max(self._burst * self._share, 1), self._tokens + (now - self._filled_at) * rate)
        self._filled_at = now
        return max(1 - self._tokens, 0) / rate

    def spend(self) -> None:
        self._tokens -= 1

    def close_second(self) -> float:
        """The demand, smoothed over enough seconds to hold a few requests at the limit."""
        weight = min(max(self.rate / 4, 0.01), 0.5)
        self._demand += weight * (self._asked - self._demand)
        self._asked = 0
        if self._demand < min(self.rate, 1) / 1000:
            self._demand = 0
        return self._demand

    def share_with(self, others: Iterable[float]) -> None:
        self._share = fair_share(self.rate, others) / self.rate


def bucket_for(old: Bucket | None, name: str, rate: float | None, burst: float | None = None) -> Bucket | None:
    """The old one goes on if it can, or each change to a service would fill it."""
    if not rate:
        return None
    if old is None:
        return Bucket(name, rate, burst)
    old.resize(rate, burst)
    return old
