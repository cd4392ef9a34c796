"""A service's traffic over time, for charts."""

from collections import defaultdict
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.serving.models import Revision, Service
from myapp.serving.traffic.loads import Load
from myapp.serving.traffic.merging import floor, grain_at
from myapp.serving.traffic.models import TrafficSample
from myapp.serving.traffic.reading import samples_of
from myapp.serving.traffic.views import RevisionTraffic, TrafficFigures, TrafficPoint, TrafficView

_STEPS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200)
_MOST_POINTS = 180
_MOST_REVISIONS = 20


def traffic_of(session: Session, service: Service, seconds: int, until: datetime, now: datetime) -> TrafficView:
    beginning = until - timedelta(seconds=seconds)
    step = next(step for step in _STEPS if step >= grain_at(beginning, now) and step * _MOST_POINTS >= seconds)
    since, until = floor(beginning, step), floor(until, 1)
    had_traffic = select(TrafficSample.id).where(
        TrafficSample.revision_id == Revision.id, TrafficSample.at >= since, TrafficSample.at < until
    )
    used = select(Revision).where(Revision.service_id == service.id, had_traffic.exists())
    revisions = session.scalars(used.order_by(Revision.number.desc()).limit(_MOST_REVISIONS)).all()[::-1]
    steps: defaultdict[tuple[int, datetime], Load] = defaultdict(Load)
    totals: defaultdict[int, Load] = defaultdict(Load)
    for sample in samples_of(session, [revision.id for revision in revisions], since, until):
        steps[sample.revision_id, floor(sample.at, step)].add(sample, sample.latencies)
        totals[sample.revision_id].add(sample, sample.latencies)
    whole = int((until - since).total_seconds())
    # The last step may have only begun, and its rate is of that part.
    lengths = {since + timedelta(seconds=offset): min(step, whole - offset) for offset in range(0, whole, step)}
    return TrafficView(
        since=since,
        until=until,
        step_seconds=step,
        revisions=[
            RevisionTraffic(
                number=revision.number,
                model=revision.spec.get("model"),
                total=_figures(totals[revision.id], whole),
                points=[
                    TrafficPoint(at=at, **dict(_figures(steps[revision.id, at], length)))
                    for at, length in lengths.items()
                ],
            )
            for revision in revisions
        ],
    )


def _figures(load: Load, seconds: int) -> TrafficFigures:
    return TrafficFigures(
        requests=load.requests,
        errors=load.errors,
        refused=load.refused,
        shed=load.shed,
        requests_per_second=load.requests / seconds,
        error_percent=load.error_percent,
        concurrency=load.busy_seconds / seconds,
        p50_ms=load.latency_ms(0.5),
        p95_ms=load.latency_ms(0.95),
        p99_ms=load.latency_ms(0.99),
    )
