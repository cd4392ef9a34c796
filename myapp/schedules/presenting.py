"""From stored rows to views."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.orm import Session

from myapp.accounts.models import User
from myapp.errors import RefusedError
from myapp.pipelines.models import Pipeline
from myapp.pipelines.naming import VERSION_LABEL, number_in_label
from myapp.projects.runners import username_of
from myapp.runs.api.submitting import RunOptions
from myapp.runs.models import Run
from myapp.runs.queries import NOT_DELETED
from myapp.schedules.dependencies import dependencies_of
from myapp.schedules.finding import PIPELINE_DELETED, timing_of
from myapp.schedules.models import Backfill, Schedule, Slot, SlotRun
from myapp.schedules.moments import SECOND
from myapp.schedules.progress import counts_of
from myapp.schedules.runners import require_runner
from myapp.schedules.views import (
    BackfillView,
    DependencyView,
    ScheduleView,
    SlotCounts,
    SlotDetail,
    SlotMark,
    SlotRunSummary,
    SlotView,
)

_RECENT_SLOTS = 10
_RUNS_SHOWN = 200
_RUNS = (
    select(SlotRun.run_id, SlotRun.origin, User.username, Run.uid, Run.labels)
    .add_columns(Run.name, Run.phase, Run.cause, Run.created_at, Run.finished_at)
    .join(Run, Run.id == SlotRun.run_id)
    .outerjoin(User, User.id == Run.creator_id)
    .where(NOT_DELETED)
)


def schedule_view(session: Session, schedule: Schedule, now: datetime) -> ScheduleView:
    recent = select(Slot.id, Slot.at, Slot.state).where(Slot.schedule_id == schedule.id, Slot.at < now + SECOND)
    try:
        in_words = timing_of(schedule).in_words()
    except RefusedError:  # its zone has left the system's database; `problem` says so
        in_words = schedule.cron
    return ScheduleView.model_validate(
        {
            **{name: getattr(schedule, name) for name in ScheduleView.model_fields if hasattr(schedule, name)},
            **{name: schedule.run_options[name] for name in RunOptions.model_fields},
            "pipeline": session.get(Pipeline, schedule.pipeline_id) if schedule.pipeline_id else None,
            "in_words": in_words,
            "start": schedule.start_at,
            "end": schedule.end_at,
            "dependencies": [
                DependencyView(schedule=each.upstream_id, name=each.upstream.name, window=each.span, offset=each.shift)
                for each in dependencies_of(session, schedule)
            ],
            "state": "paused" if schedule.paused_at else "active" if schedule.next_at else "ended",
            "problem": problem_of(session, schedule),
            "creator": username_of(session, schedule.creator_id),
            "runner": username_of(session, schedule.runner_id),
            "recent_slots": [
                SlotMark.model_validate(row)
                for row in session.execute(recent.order_by(Slot.at.desc()).limit(_RECENT_SLOTS))
            ],
        }
    )


def slot_views(session: Session, schedule: Schedule, slots: Sequence[Slot]) -> list[SlotView]:
    followed = _RUNS.where(SlotRun.run_id.in_(slot.run_id for slot in slots if slot.run_id))
    runs = {row.run_id: _run_summary(row) for row in session.execute(followed)}
    return [_slot_view(schedule, slot, runs.get(slot.run_id)) for slot in slots]


def slot_detail(session: Session, schedule: Schedule, slot: Slot) -> SlotDetail:
    rows = session.execute(_RUNS.where(SlotRun.slot_id == slot.id).order_by(SlotRun.number.desc()).limit(_RUNS_SHOWN))
    [view] = slot_views(session, schedule, [slot])
    return SlotDetail(**dict(view), runs=list(map(_run_summary, reversed(rows.all()))))


def backfill_view(session: Session, backfill: Backfill) -> BackfillView:
    counts = counts_of(session, backfill)
    if backfill.finished_at is None:
        state = "cancelling" if backfill.cancelled_at else "running"
    else:
        state = "cancelled" if backfill.cancelled_at else "failed" if counts["failed"] else "succeeded"
    return BackfillView.model_validate(
        {
            **{
                name: getattr(backfill, name)
                for name in ("id", "max_active_runs", "rerun", "created_at", "finished_at")
            },
            "start": backfill.start_at,
            "end": backfill.end_at,
            "order": backfill.direction,
            "state": state,
            "total": counts.total(),
            "counts": SlotCounts.model_validate(counts),
            "creator": username_of(session, backfill.creator_id),
        }
    )


def problem_of(session: Session, schedule: Schedule) -> str | None:
    """What the tick last failed on, or else what would keep the next slot from starting."""
    if schedule.problem:
        return schedule.problem
    if schedule.pipeline_id is None:
        return PIPELINE_DELETED
    try:
        require_runner(session, schedule, None)
    except RefusedError as error:
        return str(error)
    return None


def _slot_view(schedule: Schedule, slot: Slot, run: SlotRunSummary | None) -> SlotView:
    is_held = schedule.paused_at and (slot.reason, slot.origin) == ("queued", "clock")
    return SlotView(
        id=slot.id,
        at=slot.at,
        state=slot.state,
        reason=slot.reason,
        cause="It waits until the schedule is resumed." if is_held else slot.cause,
        origin=slot.origin,
        extra=slot.extra,
        backfill=slot.backfill_id,
        due_at=None if slot.reason == "queued" else slot.due_at,
        changed_at=slot.changed_at,
        run_count=slot.run_count,
        run=run,
    )


def _run_summary(row: Row[*tuple[Any, ...]]) -> SlotRunSummary:
    version = number_in_label(row.labels, VERSION_LABEL)
    return SlotRunSummary.model_validate({**row._asdict(), "id": row.uid, "version": version, "creator": row.username})
