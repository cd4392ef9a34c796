"""Metrics as Prometheus reads them."""

from prometheus_client import ProcessCollector
from prometheus_client.core import Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.responses import Response


class _Families:
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> list[Metric]:
        return self._families


def exposition(families: list[Metric]) -> Response:
    """With those of the process itself."""
    everything = _Families([*families, *ProcessCollector(registry=None).collect()])
    return Response(generate_latest(everything), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})
