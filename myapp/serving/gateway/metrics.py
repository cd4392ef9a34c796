"""A gateway's series for Prometheus. It is imported at the first scrape."""

from itertools import accumulate

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from myapp.serving.gateway.directory import Directory
from myapp.serving.traffic.models import LATENCY_BOUNDS_MS

_LABELS = ["project", "service", "revision"]


def gateway_families(directory: Directory) -> list[Metric]:
    """Of the live revisions, so that series end with them."""
    name = "cubeyard_gateway"
    requests = CounterMetricFamily(f"{name}_requests", "Requests that have ended.", labels=[*_LABELS, "outcome"])
    times = HistogramMetricFamily(f"{name}_request_duration_seconds", "Until the answer began.", labels=_LABELS)
    retries = CounterMetricFamily(f"{name}_retries", "Tries at a replica that were made again.", labels=_LABELS)
    under_way = GaugeMetricFamily(f"{name}_requests_under_way", "At a replica or waiting for one.", labels=_LABELS)
    waiting = GaugeMetricFamily(f"{name}_requests_waiting", "Held for lack of a replica.", labels=_LABELS)
    replicas = GaugeMetricFamily(f"{name}_ready_replicas", "Replicas that get new requests.", labels=_LABELS)
    for route in directory.routes.values():
        for lane in route.lanes:
            labels, total = [route.project, route.name, str(lane.number)], lane.meter.total
            answered = total.attempted - total.errors - total.refused
            outcomes = {"answered": answered, "refused": total.refused, "error": total.errors, "shed": total.shed}
            for outcome, count in outcomes.items():
                requests.add_metric([*labels, outcome], count)
            below = list(accumulate(total.latencies[str(index)] for index in range(len(LATENCY_BOUNDS_MS))))
            doubling = range(4, len(below) - 1, 2)
            buckets = [(f"{LATENCY_BOUNDS_MS[index] / 1000:g}", below[index]) for index in doubling]
            times.add_metric(labels, [*buckets, ("+Inf", below[-1])], lane.meter.total_seconds)
            retries.add_metric(labels, lane.meter.retries)
            under_way.add_metric(labels, lane.meter.under_way)
            waiting.add_metric(labels, lane.waiting)
            replicas.add_metric(labels, len(lane.backends))
    return [
        requests,
        times,
        retries,
        under_way,
        waiting,
        replicas,
        GaugeMetricFamily(f"{name}_routes_stale", "1 while it cannot read the database.", int(directory.is_failing)),
    ]
