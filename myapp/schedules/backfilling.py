"""Surveys, makes and cancels backfills. The tick runs their slots."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import and_, func, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.errors import ConflictError, InvalidInputError, NotFoundError, blaming
from myapp.runs.models import Run
from myapp.runs.steering import stop_run
from myapp.schedules.arriving import record_all_arrivals
from myapp.schedules.finding import lock_schedule, timing_of
from myapp.schedules.following import RunEnd
from myapp.schedules.inputs import BackfillInput
from myapp.schedules.keeping import audit
from myapp.schedules.limits import MOST_BACKFILLS
from myapp.schedules.models import Backfill, BackfillOrder, Rerun, Schedule, Slot, SlotState
from myapp.schedules.moments import SECOND, Span, read_span, shown
from myapp.schedules.progress import close_if_done
from myapp.schedules.selecting import stored_slots, times_without_slots, within
from myapp.schedules.standing import CANCELLED, QUEUED, Standing, call_tick, stand
from myapp.schedules.steering import add_slots, require_pipeline_exists

_TAKEN: dict[Rerun, tuple[SlotState, ...]] = {
    "none": ("skipped",),
    "failed": ("skipped", "failed"),
    "all": ("skipped", "failed", "succeeded"),
}


@dataclass(frozen=True)
class Survey:
    span: Span
    stored: Sequence[Slot]
    taken: list[Slot]
    """Those of the stored that would run."""
    missing: list[datetime]

    def times(self, order: BackfillOrder) -> list[datetime]:
        """Of all that would run."""
        return sorted([*self.missing, *(slot.at for slot in self.taken)], reverse=order == "newest_first")


def survey(session: Session, schedule: Schedule, asked: BackfillInput, now: datetime) -> Survey:
    """A range that reaches into the future ends now."""
    zone = timing_of(schedule).zone
    start, stop = read_span(asked.start, asked.end, zone)
    if start > now:
        with blaming("start"):
            raise InvalidInputError(f"The start, {shown(start, zone)}, has not come yet. A backfill is for the past.")
    if asked.order == "newest_first" and schedule.depends_on_previous:
        with blaming("order"):
            raise InvalidInputError("Each slot of this schedule waits for the one before, so the oldest must go first.")
    span = Span(start, min(stop, now.replace(microsecond=0) + SECOND))
    stored = stored_slots(session, schedule, and_(within(span), Slot.extra.is_(False)))
    taken = [slot for slot in stored if slot.state in _TAKEN[asked.rerun]]
    return Survey(span, stored, taken, times_without_slots(schedule, [span], stored))


def add_backfill(session: Session, actor: Actor, schedule: Schedule, asked: BackfillInput, now: datetime) -> Backfill:
    require_pipeline_exists(lock_schedule(session, schedule))
    under_way = select(func.count(Backfill.id)).filter_by(schedule_id=schedule.id, finished_at=None)
    if (session.scalar(under_way) or 0) >= MOST_BACKFILLS:
        raise ConflictError(f"The schedule has {MOST_BACKFILLS} backfills under way. Wait for one, or cancel it.")
    record_all_arrivals(session, schedule, now)
    found = survey(session, schedule, asked, now)
    if not found.taken and not found.missing:
        why = "All its slots have run, are under way or are ignored" if found.stored else "It holds no slot"
        raise ConflictError(f"The range leaves nothing to run. {why}.")
    backfill = Backfill(
        schedule_id=schedule.id,
        creator_id=actor.id,
        start_at=found.span.start,
        end_at=found.span.stop - SECOND,
        direction=asked.order,
        rerun=asked.rerun,
        max_active_runs=asked.max_active_runs,
        created_at=now,
    )
    session.add(backfill)
    session.flush()
    columns = {"origin": "backfill", "backfill_id": backfill.id, "requester_id": actor.id, "retries_used": 0}
    columns |= QUEUED.columns(now)
    for slot in found.taken:
        for name, value in columns.items():
            setattr(slot, name, value)
    add_slots(session, schedule, found.missing, columns)
    call_tick(session, schedule, now)
    audit(session, actor, schedule, "backfill", backfill=backfill.id, slots=len(found.taken) + len(found.missing))
    return backfill


def require_backfill(session: Session, schedule: Schedule, backfill_id: int) -> Backfill:
    backfill = session.scalar(select(Backfill).filter_by(schedule_id=schedule.id, id=backfill_id))
    if backfill is None:
        raise NotFoundError(f"The schedule {schedule.name!r} has no backfill {backfill_id}.")
    return backfill


def cancel(
    session: Session, actor: Actor, schedule: Schedule, backfill_id: int, now: datetime, *, stop_runs: bool
) -> Backfill:
    backfill = require_backfill(session, lock_schedule(session, schedule), backfill_id)
    if backfill.finished_at and not backfill.cancelled_at:
        raise ConflictError(f"Backfill {backfill.id} has already ended.")
    if backfill.finished_at:
        return backfill
    backfill.cancelled_at = backfill.cancelled_at or now
    _withdraw_waiting_slots(session, backfill, now)
    running = select(Slot, Run.uid).join(Run).where(Slot.backfill_id == backfill.id, Slot.state == "running")
    for slot, run in session.execute(running).all():
        standing = Standing("running", "finishing", "Its run is under way, and its backfill was cancelled.")
        if stop_runs:
            with suppress(ConflictError, NotFoundError):  # it has just ended, or was deleted
                stop_run(session, actor, run)
                standing = Standing("running", "cancelling", "Its run is being stopped: its backfill was cancelled.")
        if slot.reason != "cancelling":
            stand(slot, standing, now)
    close_if_done(session, backfill, now)
    call_tick(session, schedule, now)
    audit(session, actor, schedule, "cancel_backfill", backfill=backfill.id, stop_runs=stop_runs)
    return backfill


def _withdraw_waiting_slots(session: Session, backfill: Backfill, now: datetime) -> None:
    """A slot that had run before says again what came of that."""
    waiting = select(Slot, Run.phase, Run.shutdown, Run.cause).outerjoin(Run)
    left = (backfill.counts or {}).get("skipped", 0)
    for slot, *end in session.execute(waiting.where(Slot.backfill_id == backfill.id, Slot.state == "waiting")).all():
        stand(slot, RunEnd(*end).standing() if slot.run_id else CANCELLED, now)
        if slot.run_id and not slot.retries_used:
            slot.backfill_id, left = None, left + 1
    backfill.counts = {"format": 1, "skipped": left}
