"""Makes, changes, pauses, resumes and deletes schedules."""

from datetime import datetime
from itertools import islice
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from cubeyard.workflow.problems import Problem
from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.errors import ConflictError, InvalidInputError, blaming
from myapp.names import check_name
from myapp.pipelines.content import Content
from myapp.pipelines.keeping import require_pipeline, require_version
from myapp.pipelines.running import prepare_unsaved_run
from myapp.projects.access import require_project
from myapp.runs.api.submitting import RunOptions
from myapp.schedules.arriving import coming_slots, record_all_arrivals
from myapp.schedules.dependencies import (
    check_windows_on,
    dependents_of,
    reach_of,
    review_blocked_slots,
    set_dependencies,
)
from myapp.schedules.finding import lock_schedule, lock_schedules, timing_of
from myapp.schedules.inputs import NewScheduleInput, ScheduleInput, TimingInput
from myapp.schedules.limits import MOST_SLOTS
from myapp.schedules.models import Macros, Schedule, Slot
from myapp.schedules.moments import SECOND, read_bounds
from myapp.schedules.parameters import check_parameters
from myapp.schedules.preparing import Preparer
from myapp.schedules.retiming import carry_ignored_slots_over
from myapp.schedules.runners import take_over_slots
from myapp.schedules.standing import QUEUED, call_tick
from myapp.schedules.timing import parse_timing
from myapp.storage import Storage

_AS_GIVEN = (
    *("name", "description", "version", "parameters", "max_active_runs", "policy", "keep_newest", "grace_seconds"),
    *("retries", "retry_delay_seconds", "depends_on_previous", "dependency_timeout_seconds"),
)
_WHAT_RUNS = {"pipeline_id", "version", "parameters", "run_options"}


def timing_columns(given: TimingInput, earlier: Schedule | None, now: datetime) -> dict[str, Any]:
    """`@every` counts from the start, or else from the schedule's making. Only a new start moves that."""
    timing = parse_timing(given.cron, given.timezone, now)
    start, end = read_bounds(given.start, given.end, timing.zone)
    anchor = start or (earlier.anchor if earlier else now.replace(microsecond=0))
    return {"cron": timing.cron, "timezone": given.timezone, "anchor": anchor, "start_at": start, "end_at": end}


def check_schedule(
    session: Session,
    storage: Storage,
    actor: Actor,
    project_name: str,
    given: ScheduleInput,
    now: datetime,
    macros: Macros | None = None,
    *,
    unsaved: Content | None = None,
) -> None:
    """The slow half of saving, which only reads: could its next slot start?

    `unsaved` stands for a pipeline that will be saved together with the schedule.
    """
    project = require_project(session, actor, project_name, "developer")
    draft = Schedule(project_id=project.id, creator_id=actor.id, macros=macros, **_columns(actor, given, None, now))
    preparer, at = Preparer(session, storage), _next_slot(draft, now) or now
    if unsaved:
        prepare_unsaved_run(session, actor, project_name, unsaved, preparer.request(actor, draft, at))
        return
    with blaming("pipeline"):
        pipeline = require_pipeline(session, actor, project_name, given.pipeline)
    if given.version is not None:
        with blaming("version"):
            require_version(session, pipeline, given.version)
    preparer.check(actor, draft, at)


def add_schedule(session: Session, actor: Actor, project_name: str, given: NewScheduleInput, now: datetime) -> Schedule:
    project = require_project(session, actor, project_name, "developer")
    require_pipeline(session, actor, project_name, given.pipeline)
    lock_schedules(session, reach_of(session, project.id, given.dependencies))
    schedule = Schedule(project_id=project.id, creator_id=actor.id, created_at=now, **_columns(actor, given, None, now))
    schedule.next_at, schedule.paused_at = _next_slot(schedule, now), now if given.paused else None
    call_tick(session, schedule, now)
    try:
        with session.begin_nested():
            session.add(schedule)
    except IntegrityError:
        raise _name_taken(given.name) from None
    set_dependencies(session, schedule, given.dependencies, now)
    audit(session, actor, schedule, "create", pipeline=given.pipeline, cron=schedule.cron)
    return schedule


def reach_back(schedule: Schedule, now: datetime) -> None:
    """For a schedule that was just added: the clock also brings its slots since its start, as it does late ones."""
    if schedule.start_at is None:
        return
    last = min(schedule.end_at or now, now)
    past = list(islice(coming_slots(timing_of(schedule), schedule.start_at - SECOND, None, last), MOST_SLOTS + 1))
    if len(past) > MOST_SLOTS:
        raise InvalidInputError(f"Over {MOST_SLOTS:,} runs would be caught up since the start. Choose a later one.")
    schedule.next_at = past[0] if past else schedule.next_at


def change_schedule(session: Session, actor: Actor, schedule: Schedule, given: ScheduleInput, now: datetime) -> None:
    """Stored slots stay. The actor becomes the runner, since nobody's runs may do what another has written."""
    dependents = [each.id for each in dependents_of(session, schedule)]
    lock_schedule(session, schedule, [*dependents, *reach_of(session, schedule.project_id, given.dependencies)])
    if schedule.problem is None:  # or the edit that would mend it could never be saved
        record_all_arrivals(session, schedule, now)
    columns, timing = _columns(actor, given, schedule, now), (schedule.cron, schedule.timezone, schedule.anchor)
    changed = [name for name, value in columns.items() if getattr(schedule, name) != value and name != "updated_at"]
    try:
        with session.begin_nested():
            for name, value in columns.items():
                setattr(schedule, name, value)
    except IntegrityError:
        raise _name_taken(given.name) from None
    if _WHAT_RUNS.intersection(changed):
        take_over_slots(session, actor, schedule)
    if timing != (schedule.cron, schedule.timezone, schedule.anchor):
        schedule.retimed_at = now
        check_windows_on(session, schedule, now)
        carry_ignored_slots_over(session, schedule, timing, now)
    is_behind = schedule.next_at is not None and schedule.next_at <= now and schedule.retimed_at != now
    schedule.next_at = schedule.next_at if is_behind else _next_slot(schedule, now)
    set_dependencies(session, schedule, given.dependencies, now)
    review_blocked_slots(session, [schedule.id, *dependents], now)
    call_tick(session, schedule, now)
    audit(session, actor, schedule, "update", changed=changed)


def pause(session: Session, actor: Actor, schedule: Schedule, now: datetime) -> None:
    if lock_schedule(session, schedule).paused_at is None:
        schedule.paused_at = now
        audit(session, actor, schedule, "pause")


def resume(session: Session, actor: Actor, schedule: Schedule, now: datetime, *, catch_up: bool) -> None:
    if lock_schedule(session, schedule).paused_at is None:
        return
    record_all_arrivals(session, schedule, now)
    if catch_up:
        _catch_up(session, actor, schedule, now)
    schedule.paused_at = None
    call_tick(session, schedule, now)
    audit(session, actor, schedule, "resume", catch_up=catch_up)


def remove_schedule(session: Session, actor: Actor, schedule: Schedule) -> None:
    lock_schedule(session, schedule)
    if dependents := dependents_of(session, schedule):
        names = ", ".join(repr(each.name) for each in dependents[:5])
        raise ConflictError(f"Other schedules depend on {schedule.name!r}: {names}. Remove their dependencies first.")
    audit(session, actor, schedule, "delete")
    session.delete(schedule)


def audit(session: Session, actor: Actor, schedule: Schedule, verb: str, **details: object) -> None:
    record_change(
        session, actor, f"schedule.{verb}", schedule.name, schedule.project_id, schedule=schedule.id, **details
    )


def _columns(actor: Actor, given: ScheduleInput, earlier: Schedule | None, now: datetime) -> dict[str, Any]:
    with blaming("name"):
        check_name("schedule", given.name)
    check_parameters(given.parameters)
    return {
        **{name: getattr(given, name) for name in _AS_GIVEN},
        **timing_columns(given, earlier, now),
        "pipeline_id": given.pipeline,
        "run_options": {"format": 1, **given.model_dump(include=set(RunOptions.model_fields))},
        "runner_id": actor.id,
        "updated_at": now,
    }


def _next_slot(schedule: Schedule, now: datetime) -> datetime | None:
    return next(coming_slots(timing_of(schedule), now, schedule.start_at, schedule.end_at), None)


def _catch_up(session: Session, actor: Actor, schedule: Schedule, now: datetime) -> None:
    skipped = (Slot.schedule_id == schedule.id, Slot.reason == "paused", Slot.at >= schedule.paused_at)
    if (count := session.scalar(select(func.count(Slot.id)).where(*skipped)) or 0) > MOST_SLOTS:
        raise ConflictError(
            f"The pause skipped {count:,} slots, and at most {MOST_SLOTS:,} can be caught up. "
            "Resume without that, and backfill the range in parts."
        )
    session.execute(update(Slot).where(*skipped).values(QUEUED.columns(now) | {"requester_id": actor.id}))


def _name_taken(name: str) -> ConflictError:
    message = f"The project already has a schedule named {name!r}."
    return ConflictError(message, [Problem(message, "Choose another name.", path=("body", "name"))])
