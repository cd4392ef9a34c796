"""Keeps Kubernetes' Events. They carry no labels, so each is tied to a run by its object's UID."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.compute.kubernetes.causes.evidence import Note
from myapp.compute.kubernetes.pods import moment
from myapp.compute.kubernetes.resources import KubeObject
from myapp.engine.diagnosis import excerpt
from myapp.runs.kubernetes.observing.models import UID_LENGTH, ClusterEvent, ClusterObject, RunPod
from myapp.runs.kubernetes.observing.upserting import Row, in_batches, upsert

MOST_EVENTS = 50
"""Of one object. The oldest make way."""
_LONGEST_MESSAGE = 2000
_HELD_FOR = timedelta(hours=2)  # longer than the cluster keeps them, or a list would bring them back


def store_events(session: Session, cluster: Cluster, events: Iterable[KubeObject]) -> list[Row]:
    """The rows that were written. One whose object is unknown is held, without a run."""
    rows = [_row(cluster, event) for event in events if 0 < len(event["involvedObject"].get("uid", "")) <= UID_LENGTH]
    objects = {row["object_uid"] for row in rows}
    runs: dict[str, int | None] = {}
    for model in (RunPod, ClusterObject):
        for batch in in_batches(objects - runs.keys()):
            query = select(model.uid, model.run_id).where(model.uid.in_(batch))
            runs.update((uid, run_id) for uid, run_id in session.execute(query))
    for row in rows:
        row["run_id"] = runs.get(row["object_uid"])
    upsert(session, ClusterEvent, rows, keep=("cluster_id",))
    _trim(session, objects)
    return rows


def adopt_events(session: Session, runs: Mapping[str, int]) -> None:
    """Give those that came before their object the object's run."""
    for batch in in_batches(runs):
        held = session.scalars(select(ClusterEvent.object_uid).where(ClusterEvent.object_uid.in_(batch)).distinct())
        if pairs := [{"of": uid, "to": runs[uid]} for uid in held]:
            adopt = (
                update(ClusterEvent).where(ClusterEvent.object_uid == bindparam("of")).values(run_id=bindparam("to"))
            )
            session.connection().execute(adopt, pairs)


def drop_unclaimed_events(session: Session, cluster: Cluster, now: datetime) -> None:
    old = (ClusterEvent.run_id.is_(None), ClusterEvent.last_at < now - _HELD_FOR)
    session.connection().execute(delete(ClusterEvent).where(ClusterEvent.cluster_id == cluster.id, *old))


def notes_of(session: Session, object_uids: Iterable[str]) -> dict[str, list[Note]]:
    """Oldest first."""
    event = ClusterEvent
    columns = select(
        event.object_uid, event.reason, event.message, event.last_at, event.container, event.is_warning, event.count
    )
    notes: dict[str, list[Note]] = {}
    for batch in in_batches(object_uids):
        for row in session.execute(columns.where(event.object_uid.in_(batch)).order_by(event.last_at, event.uid)):
            notes.setdefault(row.object_uid, []).append(Note(*row[1:]))
    return notes


def note_of(event: KubeObject) -> Note:
    series, created = event.get("series") or {}, event["metadata"]["creationTimestamp"]
    times = (series.get("lastObservedTime"), event.get("lastTimestamp"), event.get("eventTime"))
    return Note(
        reason=_storable(event.get("reason", "")[:128]),
        message=_storable(excerpt(event.get("message", ""), _LONGEST_MESSAGE)),
        at=next(filter(None, map(moment, times)), None) or datetime.fromisoformat(created),
        container=_storable(event["involvedObject"].get("fieldPath", "").partition("{")[2].rstrip("}")[:63]),
        is_warning=event.get("type") == "Warning",
        count=series.get("count") or event.get("count") or 1,
    )


def _row(cluster: Cluster, event: KubeObject) -> Row:
    note = note_of(event)
    return {
        "uid": event["metadata"]["uid"],
        "cluster_id": cluster.id,
        "object_uid": _storable(event["involvedObject"]["uid"]),
        "container": note.container,
        "is_warning": note.is_warning,
        "reason": note.reason,
        "message": note.message,
        "count": note.count,
        "last_at": note.at,
    }


def _storable(text: str) -> str:
    """A failed probe's output is quoted in its Event, and PostgreSQL takes no NUL."""
    return text.replace("\0", "")


def _trim(session: Session, objects: set[str]) -> None:
    for batch in in_batches(objects):
        counted = (
            select(ClusterEvent.object_uid).where(ClusterEvent.object_uid.in_(batch)).group_by(ClusterEvent.object_uid)
        )
        for uid in session.scalars(counted.having(func.count() > MOST_EVENTS)).all():
            newest_first = (
                select(ClusterEvent.uid).where(ClusterEvent.object_uid == uid).order_by(ClusterEvent.last_at.desc())
            )
            for surplus in in_batches(session.scalars(newest_first).all()[MOST_EVENTS:]):
                session.connection().execute(delete(ClusterEvent).where(ClusterEvent.uid.in_(surplus)))
