"""What admitted runs and reservations hold of each group."""

from collections import Counter, defaultdict
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.runs.models import Run
from myapp.runs.queueing.amounts import as_amounts
from myapp.runs.queueing.models import Reservation, RunPlacement


class Held(NamedTuple):
    group_id: int
    project_id: int
    runs: int
    amounts: dict[str, float]
    """Millicores, bytes and devices."""


def held(session: Session) -> list[Held]:
    of_runs, reserved = held_loads(session), reserved_loads(session)
    return [
        Held(*key, len(of_runs[key]), as_amounts(total_of([*of_runs[key], *reserved[key]])))
        for key in dict.fromkeys([*of_runs, *reserved])
    ]


def held_loads(session: Session) -> dict[tuple[int, int], list[dict[str, int]]]:
    """By group and project. The runs are counted, so no counter can drift."""
    holders = select(RunPlacement.group_id, Run.project_id, RunPlacement.terms).join(Run)
    loads = defaultdict(list)
    for group_id, project_id, terms in session.execute(
        holders.where(
            Run.finished_at.is_(None), RunPlacement.admitted_at.is_not(None), RunPlacement.parked_at.is_(None)
        )
    ):
        if group_id is not None and terms:
            loads[group_id, project_id].append(terms["load"])
    return loads


def reserved_loads(session: Session) -> dict[tuple[int, int], list[dict[str, int]]]:
    """As `held_loads`, for reservations."""
    loads = defaultdict(list)
    for group_id, project_id, terms in session.execute(
        select(Reservation.group_id, Reservation.project_id, Reservation.terms)
    ):
        if group_id is not None and terms:
            loads[group_id, project_id].append(terms["load"])
    return loads


def total_of(loads: list[dict[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for load in loads:
        total.update(load)
    return total
