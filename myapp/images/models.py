from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.database import NEVER_REUSE_IDS, Base, BigId, ExactString, Id, JsonText, LongBytes, LongText, utc_now
from myapp.projects.models import Project
from myapp.workloads.models import Workload

REFERENCE_LENGTH = 512

Method = Literal["shell", "packages", "dockerfile", "function"]
BuildPhase = Literal["Pending", "Running", "Succeeded", "Failed", "Cancelled"]
UNDER_WAY: tuple[BuildPhase, ...] = ("Pending", "Running")


class Build(Base):
    """One making of an image, a save included. Those that succeeded are the history, and outlive the catalogue."""

    __tablename__ = "image_build"
    __table_args__ = (Index(None, "project_id", "id"), Index(None, "project_id", "digest"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    author_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    created_by: Mapped[str] = mapped_column(ExactString(128))
    """A user's name, which outlives the user."""
    method: Mapped[Method] = mapped_column(String(16))
    recipe: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """What its method was given. Members are shown it."""
    state: Mapped[dict[str, Any]] = mapped_column(JsonText, default=dict)
    """What its method remembers. Nobody is shown it."""
    fingerprint: Mapped[str | None] = mapped_column(String(64), index=True)
    """Equal for builds that would make the same image."""
    workload_id: Mapped[int | None] = mapped_column(ForeignKey("workload.id", ondelete="SET NULL"), index=True)
    description: Mapped[str] = mapped_column(LongText)

    reference: Mapped[str] = mapped_column(ExactString(REFERENCE_LENGTH))
    """The host, repository and tag that it pushes to."""
    reserved: Mapped[str | None] = mapped_column(ExactString(REFERENCE_LENGTH), unique=True)
    """The same, unless it has failed. So no two builds push one tag."""
    parent: Mapped[str] = mapped_column(LongText)
    """Its base image, with the digest once that is known."""
    digest: Mapped[str | None] = mapped_column(String(71))
    """Stored just before the manifest is pushed, so that a second attempt knows the first one's image."""
    size: Mapped[int | None]
    """Of all layers, compressed."""
    layer_size: Mapped[int | None]
    platform: Mapped[str | None] = mapped_column(String(64))

    phase: Mapped[BuildPhase] = mapped_column(String(16), default="Pending")
    step: Mapped[str | None] = mapped_column(LongText)
    done_bytes: Mapped[int | None]
    total_bytes: Mapped[int | None]
    cause: Mapped[str | None] = mapped_column(LongText)
    attempt: Mapped[int] = mapped_column(Integer, default=0)
    """Raised by each worker that takes it. An earlier one then stores nothing more."""
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """When a worker may take it. The one that has it keeps moving this on. None once it has ended."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)
    workload: Mapped[Workload | None] = relationship()


class BuildLog(Base):
    """A piece of a build's log, with secrets masked."""

    __tablename__ = "image_build_log"
    __table_args__ = (Index(None, "build_id", "id"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    build_id: Mapped[int] = mapped_column(ForeignKey("image_build.id", ondelete="CASCADE"))
    text: Mapped[str] = mapped_column(LongText)


class Image(Base):
    """An entry of a project's catalogue."""

    __tablename__ = "image"
    __table_args__ = (UniqueConstraint("project_id", "reference"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    reference: Mapped[str] = mapped_column(ExactString(REFERENCE_LENGTH))
    description: Mapped[str] = mapped_column(LongText)
    build_id: Mapped[int | None] = mapped_column(ForeignKey("image_build.id", ondelete="SET NULL"), index=True)
    """None for one that was made elsewhere."""
    created_by: Mapped[str] = mapped_column(ExactString(128))
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)
    build: Mapped[Build | None] = relationship(lazy="joined")


class Snapshot(Base):
    """What the files of a container were when they last equalled an image."""

    __tablename__ = "image_snapshot"
    __table_args__ = (UniqueConstraint("workload_id", "start", "pending_for"),)

    id: Mapped[Id]
    workload_id: Mapped[int] = mapped_column(ForeignKey("workload.id", ondelete="CASCADE"))
    start: Mapped[int] = mapped_column(Integer)
    pending_for: Mapped[int] = mapped_column(BigId, default=0)
    """The id of the build whose success makes this the present one, which has 0."""
    base: Mapped[str] = mapped_column(LongText)
    """That image, with its digest."""
    files: Mapped[bytes] = mapped_column(LongBytes, deferred=True)
    encrypted_secrets: Mapped[str] = mapped_column(LongText)
    """The project's secrets as the container got them, since they may have been replaced by the time of a save."""
