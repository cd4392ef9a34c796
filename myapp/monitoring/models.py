"""CPU is in millicores, memory in bytes, and a GPU's load from 0 to 1. None is "not asked for" or "not measured"."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Double, ForeignKey, Index, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText
from myapp.runs.models import NODE_ID_LENGTH

TEMPLATE_LENGTH = 253

Gap = Literal["NotSampled", "NoRight", "NoAnswer", "NoPrometheus", "NotReported", "GpuUnread", "GpuNeedsPrometheus"]
"""Why figures are missing."""


class Figures:
    """What a task, or a member of one, asked for and used."""

    id: Mapped[Id]
    started_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]
    seconds: Mapped[float] = mapped_column(Double, default=0)
    """How long it ran, or had run when it was last looked at."""
    phase: Mapped[str] = mapped_column(String(16))
    out_of_memory: Mapped[bool] = mapped_column(default=False)

    # Of the containers that run side by side, without Argo's own. There is a limit only if each has one.
    containers: Mapped[int] = mapped_column(Integer, default=1)
    cpu_request: Mapped[int | None]
    cpu_limit: Mapped[int | None]
    memory_request: Mapped[int | None]
    memory_limit: Mapped[int | None]
    gpus: Mapped[int] = mapped_column(Integer, default=0)

    sample_count: Mapped[int] = mapped_column(default=0)
    """How many were taken. A local task that ended before the first still has the figures below."""
    cpu_mean: Mapped[float | None] = mapped_column(Double)
    cpu_high: Mapped[float | None] = mapped_column(Double)
    """It used no more than this for 95% of its time."""
    memory_mean: Mapped[int | None]
    memory_peak: Mapped[int | None]
    gpu_mean: Mapped[float | None] = mapped_column(Double)
    gpu_memory_peak: Mapped[int | None]
    gap: Mapped[Gap | None] = mapped_column(String(32))
    """What was wrong at the last try to sample it."""

    # As of the latest sample. They are cleared at the task's end.
    sampled_at: Mapped[datetime | None]
    memory_pressure: Mapped[float | None] = mapped_column(Double)
    """Memory in use over its limit, for the container that is closest to its own."""
    gpu_idle_since: Mapped[datetime | None]
    tally: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """A `Tally`."""


class MemberUsage(Figures, Base):
    """Of one member of a gang."""

    __tablename__ = "member_usage"
    __table_args__ = (UniqueConstraint("gang_id", "rank"), NEVER_REUSE_IDS)

    gang_id: Mapped[int] = mapped_column(ForeignKey("task_usage.id", ondelete="CASCADE"))
    rank: Mapped[int] = mapped_column(Integer)
    name: Mapped[str] = mapped_column(String(63))


class TaskUsage(Figures, Base):
    """Of one attempt at a task, and of a gang the sums of its members. The row outlives its samples, and its run."""

    __tablename__ = "task_usage"
    __table_args__ = (
        UniqueConstraint("run_id", "node_number"),
        Index(None, "finished_at", "cluster_id"),
        Index(None, "project_id", "finished_at"),
        NEVER_REUSE_IDS,
    )

    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"))
    node_number: Mapped[int] = mapped_column(Integer)
    node_id: Mapped[str] = mapped_column(ExactString(NODE_ID_LENGTH))
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    cluster_id: Mapped[int] = mapped_column(ForeignKey("cluster.id", ondelete="CASCADE"), index=True)
    runner_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    template: Mapped[str] = mapped_column(ExactString(TEMPLATE_LENGTH))
    """Its name in the Workflow, or `holder/name` for a WorkflowTemplate's. Empty for an inline one."""
    name: Mapped[str] = mapped_column(LongText)
    """The node's label."""
    members: Mapped[list[MemberUsage]] = relationship(order_by=MemberUsage.rank, cascade="all", passive_deletes=True)
    """Empty unless it is a gang."""


class Sample:
    """A stretch of a task's or a member's life. Neighbours are merged as it grows old."""

    usage_id: Mapped[int]
    at: Mapped[datetime] = mapped_column(primary_key=True, sort_order=1)
    """The stretch's end."""
    seconds: Mapped[float] = mapped_column(Double)
    cpu: Mapped[float | None] = mapped_column(Double)
    cpu_peak: Mapped[float | None] = mapped_column(Double)
    memory: Mapped[int]
    memory_peak: Mapped[int]
    gpu: Mapped[float | None] = mapped_column(Double)
    """The mean of the task's GPUs."""
    gpu_memory: Mapped[int | None]
    """The peak of their sum."""


class UsageSample(Sample, Base):
    __tablename__ = "usage_sample"
    __table_args__ = ({"sqlite_with_rowid": False},)

    usage_id: Mapped[int] = mapped_column(ForeignKey("task_usage.id", ondelete="CASCADE"), primary_key=True)


class MemberSample(Sample, Base):
    __tablename__ = "member_sample"
    __table_args__ = ({"sqlite_with_rowid": False},)

    usage_id: Mapped[int] = mapped_column(ForeignKey("member_usage.id", ondelete="CASCADE"), primary_key=True)


def sample_class(usage: Figures) -> type[UsageSample | MemberSample]:
    return MemberSample if isinstance(usage, MemberUsage) else UsageSample


class UnsettledRun(Base):
    """A run that has ended, until each of its tasks has its final `TaskUsage`."""

    __tablename__ = "unsettled_run"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), index=True)
