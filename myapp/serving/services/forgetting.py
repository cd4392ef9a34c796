"""Bounds each service's history."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Select, delete, func, select
from sqlalchemy.orm import Session

from myapp.serving.models import GONE, HAS_REPLICAS, LIVE, Replica, Revision, ServiceEvent

EVENTS_KEPT = 1000
REVISIONS_KEPT = 100
ENDED_REPLICAS_KEPT = 50
_SETTLED_AFTER = timedelta(hours=1)  # until then a fleet may still count, or clean up after, what has ended
_BATCH = 500


def forget_old_history(session: Session, now: datetime) -> None:
    settled = now - _SETTLED_AFTER
    lines = select(ServiceEvent.id, _rank(ServiceEvent.service_id.expression, ServiceEvent.id.desc()))
    _delete_beyond(session, ServiceEvent, lines, EVENTS_KEPT)

    replicas = select(Replica.id, _rank(Revision.service_id.expression, Replica.id.desc())).join(Revision)
    ended = replicas.where(Replica.phase.in_(GONE))
    _delete_beyond(session, Replica, ended, ENDED_REPLICAS_KEPT, Replica.ended_at < settled)

    revisions = select(Revision.id, _rank(Revision.service_id.expression, Revision.id.desc()))
    is_over = Revision.phase.not_in(LIVE) & (Revision.ended_at < settled) & ~HAS_REPLICAS
    _delete_beyond(session, Revision, revisions, REVISIONS_KEPT, is_over)


def _rank(service: ColumnElement[int], order: ColumnElement[int]) -> ColumnElement[int]:
    return func.row_number().over(partition_by=service, order_by=order).label("place")


def _delete_beyond(
    session: Session,
    table: type[ServiceEvent | Replica | Revision],
    ranked: Select[int, int],
    kept: int,
    *conditions: ColumnElement[bool],
) -> None:
    """In two steps, since MySQL cannot delete from a table that the same statement reads."""
    rows = ranked.subquery()
    surplus = session.scalars(select(rows.c.id).where(rows.c.place > kept)).all()
    for start in range(0, len(surplus), _BATCH):
        session.execute(delete(table).where(table.id.in_(surplus[start : start + _BATCH]), *conditions))
