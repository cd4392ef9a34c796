"""Whoever changes a study or its trials first locks the study's row, and raises its revision."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Double, ForeignKey, Index, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH
from myapp.projects.models import Project

TRIAL_KEY_LENGTH = 128

StudyState = Literal["running", "paused", "stopping", "succeeded", "failed", "stopped"]
TrialState = Literal["pending", "running", "succeeded", "pruned", "failed", "stopped"]
UNDER_WAY: tuple[TrialState, ...] = ("pending", "running")


class Study(Base):
    __tablename__ = "study"
    __table_args__ = (UniqueConstraint("run_id", "node_number"), Index(None, "project_id", "id"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    """A file may be run any number of times, so it is not unique."""
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    runner_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    """As whom trials run: whoever made, resumed or extended it last."""
    spec: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """Its document, with the seed and the pipeline's version settled. Only budget and parallelism change."""
    pipeline_id: Mapped[int | None] = mapped_column(ForeignKey("pipeline.id", ondelete="SET NULL"), index=True)
    outside: Mapped[bool] = mapped_column(default=False)
    """Another program chooses and runs its trials, and only reports them."""
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"))
    node_number: Mapped[int | None] = mapped_column(Integer)
    """With `run_id`, the task that it belongs to."""

    state: Mapped[StudyState] = mapped_column(String(16))
    reason: Mapped[str | None] = mapped_column(String(32))
    cause: Mapped[str | None] = mapped_column(LongText)
    """Why it waits or ended, as a sentence."""
    next_step: Mapped[str | None] = mapped_column(LongText)
    revision: Mapped[int] = mapped_column(default=0)
    needs_tuner: Mapped[bool] = mapped_column(default=False, index=True)
    """False once it has ended or is paused, no trial is under way, and `importance` is up to date."""
    best: Mapped[list[int]] = mapped_column(JsonText, default=list)
    """The number of the best trial, or with several objectives those of the Pareto front."""
    judged_from: Mapped[int] = mapped_column(Integer, default=0)
    """The first trial since it was last reopened. Earlier ones are no reason to give up early."""
    importance: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """`format`, `trials` for how many it rests on, and `objectives`: by metric and parameter, the shares."""

    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    resumed_at: Mapped[datetime | None]
    """Since when its time counts. None while it does not."""
    spent_seconds: Mapped[float] = mapped_column(Double, default=0.0)
    """Before that."""
    finished_at: Mapped[datetime | None]

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)
    creator: Mapped[User | None] = relationship(foreign_keys=creator_id, lazy="joined")


class Trial(Base):
    """Stored together with its run. Its key is what keeps two tuners from starting a trial twice."""

    __tablename__ = "trial"
    __table_args__ = (
        UniqueConstraint("study_id", "outside_key"),
        Index(None, "study_id", "revision"),
        Index(None, "study_id", "state"),
    )

    study_id: Mapped[int] = mapped_column(ForeignKey("study.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    """Counts from 0, without gaps."""
    outside_key: Mapped[str | None] = mapped_column(ExactString(TRIAL_KEY_LENGTH))
    """What the program that reports it calls it."""
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"), unique=True)
    revision: Mapped[int]
    """The study's, when this row last changed."""
    parameters: Mapped[dict[str, str]] = mapped_column(JsonText)
    """The texts that its run was given."""

    state: Mapped[TrialState] = mapped_column(String(16))
    reason: Mapped[str | None] = mapped_column(String(64))
    cause: Mapped[str | None] = mapped_column(LongText)
    metrics: Mapped[dict[str, float]] = mapped_column(JsonText, default=dict)
    """By name, the objectives and the additional metrics. They may be NaN or infinite."""
    last_step: Mapped[int | None]
    curves: Mapped[dict[str, list[list[Any]]]] = mapped_column(JsonText, default=dict, deferred=True)
    """By a metric's name, its steps and its values."""
    notes: Mapped[dict[str, Any]] = mapped_column(JsonText, default=dict, deferred=True)
    """What Optuna's sampler and pruner keep on the trial."""

    started_at: Mapped[datetime] = mapped_column(default=utc_now)
    finished_at: Mapped[datetime | None]
