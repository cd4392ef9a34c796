"""Prometheus' text format. Its client library would take locks on every request, and be one more thing to install."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from cubeyard.serving.server.exchange import Exchange

_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_PREFIX = "cubeyard_model_"


class Metrics:
    def __init__(self, name: str, version: str) -> None:
        self.waiting = self.batches = self.batched_requests = 0
        self.compute_seconds = self._seconds = 0.0
        self._labels = f'model="{_escaped(name)}",version="{_escaped(version)}"'
        self._statuses = Counter[int]()
        self._buckets = [0] * (len(_BOUNDS) + 1)

    def count_request(self, status: int, seconds: float) -> None:
        self._statuses[status] += 1
        self._buckets[bisect_left(_BOUNDS, seconds)] += 1
        self._seconds += seconds

    async def answer(self, exchange: Exchange) -> None:
        await exchange.answer("".join(self._lines()).encode(), kind=b"text/plain; version=0.0.4; charset=utf-8")

    def _lines(self) -> Iterator[str]:
        yield _heading("requests_total", "counter", "POST requests, by the status of their answer.")
        for status, count in sorted(self._statuses.items()):
            yield self._sample("requests_total", count, f',status="{status}"')
        yield _heading("request_seconds", "histogram", "From a request's arrival to its answer.")
        for bound, count in zip((*_BOUNDS, "+Inf"), accumulate(self._buckets), strict=True):
            yield self._sample("request_seconds_bucket", count, f',le="{bound}"')
        yield self._sample("request_seconds_sum", self._seconds)
        yield self._sample("request_seconds_count", sum(self._buckets))
        for name, kind, meaning, value in (
            ("waiting_requests", "gauge", "Requests that wait for the model.", self.waiting),
            ("batches_total", "counter", "Batches that were computed.", self.batches),
            ("batched_requests_total", "counter", "Requests in those batches.", self.batched_requests),
            ("compute_seconds_total", "counter", "Time that the model took over them.", self.compute_seconds),
        ):
            yield _heading(name, kind, meaning) + self._sample(name, value)

    def _sample(self, name: str, value: float, labels: str = "") -> str:
        return f"{_PREFIX}{name}{{{self._labels}{labels}}} {value}\n"


def _heading(name: str, kind: str, meaning: str) -> str:
    return f"# HELP {_PREFIX}{name} {meaning}\n# TYPE {_PREFIX}{name} {kind}\n"


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')
