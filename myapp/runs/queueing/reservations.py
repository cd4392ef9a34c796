"""The queue's decisions on reservations, which take their turns among the runs."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.engine.diagnosis import Diagnosis
from myapp.runs.queueing.models import Reservation
from myapp.runs.queueing.terms import Terms

WAITING = (
    select(Reservation)
    .where(Reservation.demand.is_not(None), Reservation.admitted_at.is_(None), Reservation.is_refused.is_(False))
    .order_by(Reservation.id)
)


class Verdict(NamedTuple):
    why: Diagnosis
    terms: Terms | None = None
    """Set if it is admitted."""
    is_refusal: bool = False


def store_verdicts(session: Session, verdicts: Mapping[int, Verdict], now: datetime) -> None:
    if not verdicts:
        return
    for row in session.scalars(WAITING.where(Reservation.id.in_(verdicts)).with_for_update()):
        why, terms, row.is_refused = verdicts[row.id]
        row.reason, row.cause, row.next_step = why.reason, why.cause, why.next_step
        if terms:
            row.terms, row.admitted_at = dict(terms), now
