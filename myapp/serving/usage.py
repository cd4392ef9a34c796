"""Stores what the fleets have measured."""

from collections.abc import Mapping

from sqlalchemy import update

from myapp.database import Database, notify_after_commit, utc_now
from myapp.serving.models import Replica
from myapp.serving.topics import NEWS

Figures = Mapping[str, float | None]
"""By the column of a replica."""


def store_usage(database: Database, by_replica: Mapping[int, Figures]) -> None:
    """Each in a transaction of its own, which cannot deadlock with a step that changes several replicas."""
    for replica_id, figures in by_replica.items():
        with database.write() as session:
            session.execute(update(Replica).filter_by(id=replica_id).values(**figures, measured_at=utc_now()))
            notify_after_commit(session, NEWS)
