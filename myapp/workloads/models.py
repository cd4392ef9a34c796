from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.clusters.models import Cluster, ResourceGroup
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH
from myapp.projects.models import Project
from myapp.runs.models import EventLevel

Phase = Literal["Pending", "Starting", "Running", "Stopping", "Stopped", "Failed"]
"""Pending until it has its resources, and Starting until it answers."""
AT_REST: tuple[Phase, ...] = ("Stopped", "Failed")
"""No process of it is left."""


class Workload(Base):
    __tablename__ = "workload"
    __table_args__ = (
        UniqueConstraint("project_id", "owner_id", "name"),
        Index(None, "project_id", "id"),
        Index(None, "phase"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(String(20), unique=True)
    """Random, and valid as a label of a host name. It is the id that users see, and names all that is made for it."""
    kind: Mapped[str] = mapped_column(String(32))
    name: Mapped[str | None] = mapped_column(ExactString(NAME_LENGTH))
    """None from its deletion on, which frees the name. The row goes once its processes have."""
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    owner_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    # What its next start is made from.
    cluster_id: Mapped[int] = mapped_column(ForeignKey("cluster.id"), index=True)
    group_id: Mapped[int | None] = mapped_column(ForeignKey("resource_group.id", ondelete="SET NULL"), index=True)
    image: Mapped[str | None] = mapped_column(LongText)
    """None for its kind's own."""
    resources: Mapped[dict[str, str]] = mapped_column(JsonText)
    """Quantities, by Kubernetes' names."""
    options: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """Its kind's own settings. Its owner is shown them."""
    idle_seconds: Mapped[int | None]
    """It is stopped after so long without activity."""

    # What users want.
    wanted_start: Mapped[int | None] = mapped_column(Integer)
    """The number of the start that should be up. A restart raises it, and a stop clears it."""
    stop_cause: Mapped[str | None] = mapped_column(LongText)
    """Who or what last asked for a stop, as a sentence."""

    # What is. Only the leader writes these.
    start: Mapped[int] = mapped_column(Integer, default=0)
    phase: Mapped[Phase] = mapped_column(String(16), default="Stopped")
    reason: Mapped[str | None] = mapped_column(String(64))
    cause: Mapped[str | None] = mapped_column(LongText)
    """Why it waits, failed or stopped, as a sentence."""
    next_step: Mapped[str | None] = mapped_column(LongText)
    spec: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """The `Spec` of the latest start."""
    encrypted_secrets: Mapped[str | None] = mapped_column(LongText)
    """That start's secret variables, until it ends."""
    address: Mapped[str | None] = mapped_column(LongText)
    """What its side reported when it became ready. Only that side can read it."""
    state: Mapped[dict[str, Any]] = mapped_column(JsonText, default=dict)
    """What its kind remembers. Nobody is shown it."""
    log_tail: Mapped[str | None] = mapped_column(LongText, deferred=True)
    """The end of the log of the latest start that has ended."""
    started_at: Mapped[datetime | None]
    ready_at: Mapped[datetime | None]
    stopped_at: Mapped[datetime | None]

    # Idleness, which any process may note.
    active_at: Mapped[datetime | None]
    kept_until: Mapped[datetime | None]
    """A renewal: it is not stopped as idle before this."""
    warned_at: Mapped[datetime | None]

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)
    cluster: Mapped[Cluster] = relationship(lazy="joined", innerjoin=True)
    group: Mapped[ResourceGroup | None] = relationship()
    owner: Mapped[User | None] = relationship(lazy="joined")

    @property
    def shown_phase(self) -> Phase:
        """With what users have asked for, though the leader may not have acted on it yet."""
        if self.wanted_start is not None and self.wanted_start != self.start:
            return "Pending"
        return "Stopping" if self.wanted_start is None and self.phase not in AT_REST else self.phase


class WorkloadEvent(Base):
    """One line of the timeline."""

    __tablename__ = "workload_event"
    __table_args__ = (Index(None, "workload_id", "id"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    workload_id: Mapped[int] = mapped_column(ForeignKey("workload.id", ondelete="CASCADE"))
    start: Mapped[int] = mapped_column(Integer)
    at: Mapped[datetime]
    type: Mapped[str] = mapped_column(String(32))
    level: Mapped[EventLevel] = mapped_column(String(16))
    message: Mapped[str] = mapped_column(LongText)
    reason: Mapped[str | None] = mapped_column(String(64))
    next_step: Mapped[str | None] = mapped_column(LongText)
