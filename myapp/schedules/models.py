"""Whoever changes a schedule, its slots or its backfills first locks the schedule's row."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH

Policy = Literal["run_all", "keep_newest", "skip", "replace"]
Window = Literal["latest", "interval", "hour", "day", "week", "month"]
SlotState = Literal["waiting", "running", "succeeded", "failed", "skipped", "ignored"]
Origin = Literal["clock", "backfill", "user"]
BackfillOrder = Literal["oldest_first", "newest_first"]
Rerun = Literal["none", "failed", "all"]
Macros = Literal["kubeflow"]


def _user() -> Mapped[int | None]:
    return mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)


class Schedule(Base):
    __tablename__ = "schedule"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    description: Mapped[str] = mapped_column(LongText, default="")
    creator_id: Mapped[int | None] = _user()
    runner_id: Mapped[int | None] = _user()
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_at: Mapped[datetime] = mapped_column(default=utc_now)

    pipeline_id: Mapped[int | None] = mapped_column(ForeignKey("pipeline.id", ondelete="SET NULL"), index=True)
    version: Mapped[int | None] = mapped_column(Integer)
    """None stands for the latest."""
    parameters: Mapped[dict[str, str]] = mapped_column(JsonText)
    macros: Mapped[Macros | None] = mapped_column(String(16))
    """Whose macros its parameters may hold beside slot tags. No edit changes it."""
    run_options: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """`format`, and the fields of `RunOptions`."""

    cron: Mapped[str] = mapped_column(LongText)
    timezone: Mapped[str] = mapped_column(String(64))
    anchor: Mapped[datetime]
    """From where `@every` counts."""
    start_at: Mapped[datetime | None]
    end_at: Mapped[datetime | None]
    retimed_at: Mapped[datetime | None]
    """Between its making and then, slots came by another timing."""
    paused_at: Mapped[datetime | None]

    max_active_runs: Mapped[int] = mapped_column(Integer)
    policy: Mapped[Policy] = mapped_column(String(16))
    keep_newest: Mapped[int] = mapped_column(Integer)
    grace_seconds: Mapped[int] = mapped_column(Integer)
    retries: Mapped[int] = mapped_column(Integer)
    retry_delay_seconds: Mapped[int] = mapped_column(Integer)
    depends_on_previous: Mapped[bool]
    dependency_timeout_seconds: Mapped[int | None] = mapped_column(Integer)

    next_at: Mapped[datetime | None]
    """The first slot that the clock has not yet brought. None once there are no more."""
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """When the tick has to look at it, apart from what its slots and their runs ask for."""
    revision: Mapped[int] = mapped_column(default=0)
    """Raised by whoever locks it, so a tick can tell whether its plan still holds."""
    problem: Mapped[str | None] = mapped_column(LongText)
    """Why the tick last failed on it, if it has not succeeded since."""


class Dependency(Base):
    __tablename__ = "schedule_dependency"
    __table_args__ = (Index(None, "upstream_id"),)

    schedule_id: Mapped[int] = mapped_column(ForeignKey("schedule.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    upstream_id: Mapped[int] = mapped_column(ForeignKey("schedule.id", ondelete="CASCADE"))
    span: Mapped[Window] = mapped_column(String(16))
    shift: Mapped[int] = mapped_column(Integer)

    upstream: Mapped[Schedule] = relationship(foreign_keys=upstream_id, lazy="joined", innerjoin=True)


class Backfill(Base):
    __tablename__ = "backfill"
    __table_args__ = (Index(None, "schedule_id", "finished_at"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    schedule_id: Mapped[int] = mapped_column(ForeignKey("schedule.id", ondelete="CASCADE"))
    creator_id: Mapped[int | None] = _user()
    start_at: Mapped[datetime]
    end_at: Mapped[datetime]
    direction: Mapped[BackfillOrder] = mapped_column(String(16))
    rerun: Mapped[Rerun] = mapped_column(String(16))
    max_active_runs: Mapped[int] = mapped_column(Integer)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    cancelled_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    counts: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """`format`, and by state the slots that have left it: those that a cancel withdrew, and at its end all."""


class Slot(Base):
    __tablename__ = "slot"
    __table_args__ = (
        UniqueConstraint("schedule_id", "at"),
        Index("ix_slot_line", "state", "schedule_id", "backfill_id", "origin", "at"),
        Index(None, "backfill_id", "state", "at"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    schedule_id: Mapped[int] = mapped_column(ForeignKey("schedule.id", ondelete="CASCADE"))
    at: Mapped[datetime]
    """A whole second, but never for an extra slot, which so cannot take the place of another."""
    extra: Mapped[bool] = mapped_column(default=False)
    """Made by "run now". It depends on nothing, and nothing on it."""
    origin: Mapped[Origin] = mapped_column(String(16))
    """What last asked for it to run."""
    backfill_id: Mapped[int | None] = mapped_column(ForeignKey("backfill.id", ondelete="SET NULL"))
    requester_id: Mapped[int | None] = _user()
    """Who asked for it, and so is its runner. No policy skips a slot that someone asked for."""

    state: Mapped[SlotState] = mapped_column(String(16))
    reason: Mapped[str] = mapped_column(String(32))
    cause: Mapped[str] = mapped_column(LongText)
    changed_at: Mapped[datetime]
    before_ignoring: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """`format`, `state`, `reason` and `cause`."""

    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"), index=True)
    """The run that it follows, or last followed."""
    run_count: Mapped[int] = mapped_column(Integer, default=0)
    retries_used: Mapped[int] = mapped_column(Integer, default=0)

    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """When the tick has to look at it: for its retry, its timeout, or a first look at its dependencies."""
    blocked_at: Mapped[datetime | None]
    """Since when it has waited for other slots."""
    awaited_schedule_id: Mapped[int | None] = mapped_column(index=True)
    awaited_at: Mapped[datetime | None]
    """With `awaited_schedule_id`, the slot that it waits for now, which need not be stored yet."""


class SlotRun(Base):
    """Stored together with the run. Its key is what keeps two workers from starting a slot twice."""

    __tablename__ = "slot_run"

    slot_id: Mapped[int] = mapped_column(ForeignKey("slot.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), unique=True)
    origin: Mapped[Origin | Literal["retry"]] = mapped_column(String(16))
    reopened: Mapped[bool] = mapped_column(default=False, index=True)
    """A user has retried the run, and the slot has yet to follow."""
