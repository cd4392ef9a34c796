"""A revision's share of its group's quota: one reservation for each replica, all alike."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.database import notify_after_commit
from myapp.engine.diagnosis import Diagnosis
from myapp.runs.queueing.estimating import estimate
from myapp.runs.queueing.models import Reservation
from myapp.serving.kubernetes.manifests import resources_of
from myapp.serving.models import ROOM_PREFIX, Revision
from myapp.serving.specs import ReplicaSpec
from myapp.wake import DRIVERS


@dataclass(frozen=True)
class Held:
    admitted: int = 0
    asked: int = 0
    """Those that wait or were refused."""
    why: Diagnosis | None = None
    """For the first of those."""
    is_refused: bool = False
    terms: Mapping[str, Any] = field(default_factory=dict)


def held_by_revision(session: Session, cluster_id: int) -> dict[str, Held]:
    """By its uid."""
    rows: dict[str, list[Reservation]] = defaultdict(list)
    ours = select(Reservation).where(Reservation.cluster_id == cluster_id, Reservation.holder.startswith(ROOM_PREFIX))
    for row in session.scalars(ours.order_by(Reservation.id)):
        rows[row.holder.split("/")[1]].append(row)
    return {uid: _held(each) for uid, each in rows.items()}


def hold(session: Session, revision: Revision, least: int, most: int, hosts: Sequence[str]) -> None:
    """Asks until it has `least`, and keeps what is admitted up to `most`."""
    ours = select(Reservation).where(_of(revision.uid)).order_by(Reservation.id).with_for_update()
    rows = sorted(session.scalars(ours), key=lambda row: row.admitted_at is None)
    admitted = [row for row in rows if row.admitted_at][: max(least, most)]
    kept = rows[: max(least, len(admitted))]
    for row in rows[len(kept) :]:
        session.delete(row)
    for row, host in zip_longest(admitted, hosts[: len(admitted)]):
        row.host = host
    if lacking := max(0, least - len(kept)):
        place = {"project_id": revision.service.project_id, "cluster_id": revision.cluster_id}
        asked = {**place, "group_id": revision.group_id, "demand": _demand(revision)}
        names = (f"{ROOM_PREFIX}{revision.uid}/{secrets.token_hex(6)}" for _ in range(lacking))
        session.add_all(Reservation(holder=name, **asked) for name in names)
    if lacking or len(kept) < len(rows):
        notify_after_commit(session, DRIVERS)


def forget_refusals(session: Session, uid: str) -> None:
    session.execute(delete(Reservation).where(_of(uid), Reservation.is_refused))


def give_back(session: Session, uid: str) -> None:
    session.execute(delete(Reservation).where(_of(uid)))
    notify_after_commit(session, DRIVERS)


def _of(uid: str) -> Any:
    return Reservation.holder.startswith(f"{ROOM_PREFIX}{uid}/")


def _held(rows: list[Reservation]) -> Held:
    admitted, asked = [row for row in rows if row.admitted_at], [row for row in rows if not row.admitted_at]
    first = next((row for row in asked if row.cause), None)
    why = Diagnosis(first.reason or "", first.cause or "", first.next_step or "") if first else None
    terms = admitted[0].terms if admitted else None
    return Held(len(admitted), len(asked), why, bool(first and first.is_refused), terms or {})


def _demand(revision: Revision) -> str:
    container = {"image": "any", "resources": resources_of(ReplicaSpec.model_validate(revision.spec))}
    alone = {"entrypoint": "it", "templates": [{"name": "it", "container": container}]}
    return estimate({"kind": "Workflow", "metadata": {"name": revision.uid}, "spec": alone}, []).dump()
