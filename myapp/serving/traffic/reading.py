"""What revisions have had to do lately."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.orm import Session

from myapp.serving.traffic.loads import Load
from myapp.serving.traffic.models import TrafficSample

WRITTEN_AFTER = timedelta(seconds=2)
"""A second is written soon after its end. A rate over a span that ends later than so long ago comes out too low."""


def samples_of(session: Session, revision_ids: Collection[int], since: datetime, until: datetime) -> Iterator[Row[Any]]:
    """Those that begin in the span. As plain rows, since there can be many thousands."""
    within = (TrafficSample.revision_id.in_(revision_ids), TrafficSample.at >= since, TrafficSample.at < until)
    return iter(session.execute(select(TrafficSample.__table__).where(*within)))


def load_of(session: Session, revision_ids: Collection[int], since: datetime, until: datetime) -> dict[int, Load]:
    """For each of the ids. Divided by the span's seconds, `requests` is the rate and `busy_seconds` the concurrency."""
    loads = {revision_id: Load() for revision_id in revision_ids}
    for sample in samples_of(session, revision_ids, since, until):
        loads[sample.revision_id].add(sample, sample.latencies)
    return loads


def last_used_at(session: Session, revision_id: int) -> datetime | None:
    """When it last had a request that ended, was under way or waited."""
    samples = select(TrafficSample.at, TrafficSample.seconds).filter_by(revision_id=revision_id)
    last = session.execute(samples.order_by(TrafficSample.at.desc()).limit(1)).first()
    return None if last is None else last.at + timedelta(seconds=last.seconds)
