"""Keeps the samples few: seconds become minutes, minutes become hours, and old hours go."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from myapp.database import Database
from myapp.serving.traffic.loads import Load
from myapp.serving.traffic.models import GatewayReport, TrafficSample

GRAINS = ((1, 60, timedelta(minutes=20)), (60, 3600, timedelta(days=3)))
"""Samples of so many seconds are merged into ones of so many, at this age."""
KEPT = timedelta(days=90)
_AT_ONCE = 5000  # rows in a transaction, which on SQLite holds up every other writer
_FORGOTTEN_AFTER = timedelta(hours=1)


def floor(instant: datetime, seconds: int) -> datetime:
    return datetime.fromtimestamp(int(instant.timestamp()) // seconds * seconds, UTC)


def grain_at(instant: datetime, now: datetime) -> int:
    """The seconds that a sample of that time may cover."""
    return max((coarse for _, coarse, age in GRAINS if instant < now - age), default=1)


def merge_old_samples(database: Database, now: datetime) -> None:
    for fine, coarse, age in GRAINS:
        is_done = False
        while not is_done:
            with database.write() as session:
                is_done = _merge(session, fine, coarse, floor(now - age, coarse)) < _AT_ONCE
    with database.write() as session:
        coarsest = GRAINS[-1][1]
        session.execute(delete(TrafficSample).where(TrafficSample.seconds == coarsest, TrafficSample.at < now - KEPT))
        session.execute(delete(GatewayReport).where(GatewayReport.at < now - _FORGOTTEN_AFTER))


def _merge(session: Session, fine: int, coarse: int, before: datetime) -> int:
    old = select(TrafficSample.__table__).where(TrafficSample.seconds == fine, TrafficSample.at < before)
    # Locked, or two workers would each add the same counts.
    samples = session.execute(old.order_by(TrafficSample.at).limit(_AT_ONCE).with_for_update()).all()
    merged: defaultdict[tuple[int, datetime], Load] = defaultdict(Load)
    for sample in samples:
        merged[sample.revision_id, floor(sample.at, coarse)].add(sample, sample.latencies)
    if samples:
        session.execute(delete(TrafficSample).where(TrafficSample.id.in_([sample.id for sample in samples])))
        session.execute(insert(TrafficSample), [load.as_row(*key, coarse) for key, load in merged.items()])
    return len(samples)
