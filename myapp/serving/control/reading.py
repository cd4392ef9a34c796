"""Gathers the facts of all services in a few queries."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.quantities import parse_quantity
from myapp.serving.control.facts import (
    CRASH_SPAN,
    ERROR_SPAN,
    LOAD_SPAN,
    Crash,
    ReplicaFacts,
    RevisionFacts,
    Situation,
    Why,
)
from myapp.serving.models import LIVE, PRESENT, Replica, Revision
from myapp.serving.specs import Metric, Rollout, Scaling
from myapp.serving.timeline import label_of
from myapp.serving.traffic.loads import Load
from myapp.serving.traffic.reading import WRITTEN_AFTER, last_used_at, load_of

_FRESH_FOR = timedelta(minutes=1)
_WARM_UP = timedelta(seconds=10)
"""Until then, a figure for the CPU may still be that of loading the model."""


def read_situations(
    session: Session, now: datetime, troubles: Mapping[int, Why], service_id: int | None = None
) -> dict[int, Situation]:
    """By service, of those that have a live revision. `troubles` are by cluster."""
    live = [Revision.phase.in_(LIVE), *([Revision.service_id == service_id] if service_id else [])]
    revisions = session.scalars(select(Revision).where(*live).order_by(Revision.number)).all()
    if not revisions:
        return {}
    crashed = (Replica.phase == "Failed") & Replica.is_own_fault & (Replica.ended_at > now - CRASH_SPAN)
    replicas: defaultdict[int, list[Replica]] = defaultdict(list)
    for row in session.scalars(select(Replica).join(Revision).where(*live, PRESENT | crashed).order_by(Replica.id)):
        replicas[row.revision_id].append(row)
    until = (now - WRITTEN_AFTER).replace(microsecond=0)
    loads = load_of(session, [each.id for each in revisions], until - LOAD_SPAN, until)
    on_trial = {each.service_id for each in revisions if each.role in ("next", "canary")}
    judged = [each.id for each in revisions if each.service_id in on_trial]
    records = load_of(session, judged, now - ERROR_SPAN, now) if judged else {}

    facts: defaultdict[int, list[RevisionFacts]] = defaultdict(list)
    for each in revisions:
        rows = replicas[each.id]
        facts[each.service_id].append(
            RevisionFacts(
                each.id,
                label_of(each),
                each.role,
                each.phase,
                Rollout.model_validate(each.rollout),
                each.wanted_replicas,
                each.is_delegated,
                note=_why(each),
                trouble=troubles.get(each.cluster_id or 0),
                replicas=tuple(_replica(row, each.spec["resources"], now) for row in rows if row.phase != "Failed"),
                crashes=tuple(_crash(row, now) for row in rows if row.phase == "Failed"),
                demanded_at=each.demanded_at,
                used_at=None if each.service.scaling["min_replicas"] else last_used_at(session, each.id),
                load=loads[each.id],
                record=records.get(each.id, Load()),
            )
        )
    return {
        service.id: Situation(
            now, Scaling.model_validate(service.scaling), tuple(facts[service.id]), service.is_stopped
        )
        for service in {each.service for each in revisions}
    }


def _why(row: Revision | Replica) -> Why | None:
    return Why(row.reason or "", row.cause, row.next_step) if row.cause else None


def _crash(row: Replica, now: datetime) -> Crash:
    return Crash(_why(row) or Why("Failed", "A replica failed."), row.ended_at or now, row.ready_at is not None)


def _replica(row: Replica, resources: Mapping[str, str], now: datetime) -> ReplicaFacts:
    return ReplicaFacts(row.phase, row.created_at, row.ready_at, _why(row), _usage(row, resources, now))


def _usage(row: Replica, resources: Mapping[str, str], now: datetime) -> dict[Metric, float]:
    if row.phase != "Ready" or not (row.ready_at and row.measured_at) or now - row.measured_at > _FRESH_FOR:
        return {}
    cores, memory = (float(parse_quantity(resources.get(name, 0))) for name in ("cpu", "memory"))
    usage: dict[Metric, float] = {}
    if cores and row.millicores is not None and row.measured_at - row.ready_at >= _WARM_UP:
        usage["cpu_percent"] = row.millicores / 10 / cores
    if memory and row.memory_bytes is not None:
        usage["memory_percent"] = 100 * row.memory_bytes / memory
    if row.gpu_percent is not None:
        usage["gpu_percent"] = row.gpu_percent
    return usage
