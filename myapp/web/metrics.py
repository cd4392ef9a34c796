"""What /metrics serves. It is imported at the first scrape."""

from collections.abc import Iterator
from datetime import datetime
from importlib.metadata import version
from itertools import accumulate

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from sqlalchemy import func, select
from sqlalchemy.orm import Session
from starlette.responses import Response

from myapp.clusters.models import KUBERNETES, Cluster, ClusterHealth, ClusterNode
from myapp.database import utc_now
from myapp.home import Home, Installation
from myapp.leases.models import WATCH_LEASE, Lease
from myapp.leases.status import present_leader
from myapp.runs.models import Run
from myapp.runs.queueing.models import RunPlacement
from myapp.web.exposition import exposition
from myapp.web.gateway_mount import WithGateway
from myapp.web.traffic import BOUNDS, Traffic

_PHASES = ("Pending", "Running", "Succeeded", "Failed", "Error")


def metrics_response(installation: Installation, traffic: Traffic, mount: WithGateway) -> Response:
    release = GaugeMetricFamily("cubeyard_build_info", "The release that serves this.", labels=["version"])
    release.add_metric([version("cubeyard")], 1)
    with installation.database.read() as session:
        clusters = session.scalars(select(Cluster).where(Cluster.removed_at.is_(None))).all()
        families = [
            release,
            _runs(session, {cluster.id: cluster.name for cluster in clusters}),
            *_queue(session, utc_now()),
            *_clusters(session, {each.id: each.name for each in clusters if each.kind == KUBERNETES}),
            *_leader(session, installation.home),
        ]
    if mount.gateway:
        from myapp.serving.gateway.metrics import gateway_families

        families += gateway_families(mount.gateway.directory)
    return exposition([*families, *_requests(traffic)])


def _runs(session: Session, names: dict[int, str]) -> Metric:
    counts = {(cluster_id, phase): 0 for cluster_id in names for phase in _PHASES}
    grouped = select(Run.cluster_id, Run.phase, func.count()).group_by(Run.cluster_id, Run.phase)
    counts |= {(cluster_id, phase): count for cluster_id, phase, count in session.execute(grouped)}
    family = GaugeMetricFamily("cubeyard_runs", "Runs, by the phase that users see.", labels=["cluster", "phase"])
    for (cluster_id, phase), count in counts.items():
        if cluster_id in names:
            family.add_metric([names[cluster_id], phase], count)
    return family


def _queue(session: Session, now: datetime) -> Iterator[Metric]:
    waiting = select(func.count(), func.min(RunPlacement.queued_at)).join(Run, Run.id == RunPlacement.run_id)
    count, oldest = session.execute(waiting.where(RunPlacement.admitted_at.is_(None), Run.finished_at.is_(None))).one()
    yield GaugeMetricFamily("cubeyard_queue_runs", "Runs that wait for a place on Kubernetes.", count)
    wait = max((now - oldest).total_seconds(), 0) if count else 0
    yield GaugeMetricFamily("cubeyard_queue_oldest_wait_seconds", "How long the first of them has waited.", wait)


def _clusters(session: Session, names: dict[int, str]) -> Iterator[Metric]:
    healthy = set(session.scalars(select(ClusterHealth.cluster_id).where(ClusterHealth.problem.is_(None))))
    usable = select(ClusterNode.cluster_id, func.count()).where(ClusterNode.ready, ~ClusterNode.cordoned)
    counts = dict(session.execute(usable.group_by(ClusterNode.cluster_id)).all())
    health = GaugeMetricFamily("cubeyard_cluster_healthy", "1 if the leader last saw no problem.", labels=["cluster"])
    nodes = GaugeMetricFamily("cubeyard_cluster_ready_nodes", "Nodes that take new pods.", labels=["cluster"])
    for cluster_id, name in names.items():
        health.add_metric([name], int(cluster_id in healthy))
        nodes.add_metric([name], counts.get(cluster_id, 0))
    yield from (health, nodes)


def _leader(session: Session, home: Home) -> Iterator[Metric]:
    leader = present_leader(session, home)
    epoch = session.scalar(select(Lease.epoch).where(Lease.name == WATCH_LEASE)) or 0
    yield GaugeMetricFamily("cubeyard_leader_present", "1 while a leader renews its lease.", int(leader is not None))
    yield CounterMetricFamily("cubeyard_leader_changes", "How often the lease was taken or given up.", epoch)
    for counted in leader.counted if leader else ():
        family = CounterMetricFamily(f"cubeyard_{counted['name']}", counted["help"], labels=counted["labels"])
        for labels, value in counted["values"]:
            family.add_metric(labels, value)
        yield family


def _requests(traffic: Traffic) -> Iterator[Metric]:
    labels = ["method", "route"]
    answered = CounterMetricFamily("cubeyard_http_requests", "Requests to this process.", labels=[*labels, "status"])
    times = HistogramMetricFamily("cubeyard_http_request_duration_seconds", "Until the answer began.", labels=labels)
    for key, route in sorted(traffic.by_route().items()):
        for status, count in route.statuses.items():
            answered.add_metric([*key, str(status)], count)
        buckets = zip([*map(str, BOUNDS), "+Inf"], accumulate(route.buckets), strict=True)
        times.add_metric(key, list(buckets), route.seconds)
    yield from (answered, times)
