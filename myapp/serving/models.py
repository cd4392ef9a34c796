"""Rows are how the API, the leader and the gateways speak. Whoever changes a revision first locks its service."""

from datetime import datetime
from typing import Any, Literal, get_args

from sqlalchemy import Double, ForeignKey, Index, Integer, String, UniqueConstraint, exists
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.clusters.models import Cluster, ResourceGroup
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH
from myapp.projects.models import Project
from myapp.runs.models import EventLevel
from myapp.runs.queueing.models import Reservation
from myapp.serving.registry.models import ModelVersion

Role = Literal["stable", "next", "canary", "shadow"]
"""Of its live revisions, a service has at most one that is stable and one, the next, that is replacing it."""
RevisionPhase = Literal["Starting", "Serving", "Retired", "Failed"]
LIVE: tuple[RevisionPhase, ...] = ("Starting", "Serving")
"""The others want no replicas, though some may still be draining, and never become live again."""
ReplicaPhase = Literal["Pending", "Starting", "Ready", "Draining", "Stopped", "Failed"]
GONE: tuple[ReplicaPhase, ...] = ("Stopped", "Failed")


class Service(Base):
    __tablename__ = "service"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(String(20), unique=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    name: Mapped[str | None] = mapped_column(ExactString(NAME_LENGTH))
    """None from its deletion on, which frees the name. The row goes once its replicas have."""
    description: Mapped[str] = mapped_column(LongText, default="")
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    scaling: Mapped[dict[str, Any]] = mapped_column(JsonText)
    limits: Mapped[dict[str, Any]] = mapped_column(JsonText)
    needs_key: Mapped[bool] = mapped_column(default=True)
    is_stopped: Mapped[bool] = mapped_column(default=False)
    """It keeps its revisions, has no replicas, and no request wakes it."""
    last_number: Mapped[int] = mapped_column(Integer, default=0)
    """Of its newest revision."""

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)
    creator: Mapped[User | None] = relationship()


class Revision(Base):
    """One deployment of a model version or a command."""

    __tablename__ = "service_revision"
    __table_args__ = (UniqueConstraint("service_id", "number"), Index(None, "phase"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(String(20), unique=True)
    """Random, and valid as a Kubernetes name. It names all that is made for it."""
    service_id: Mapped[int] = mapped_column(ForeignKey("service.id", ondelete="CASCADE"))
    number: Mapped[int] = mapped_column(Integer)
    spec: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """Its `ReplicaSpec`."""
    version_id: Mapped[int | None] = mapped_column(ForeignKey("model_version.id", ondelete="SET NULL"), index=True)
    cluster_id: Mapped[int | None] = mapped_column(ForeignKey("cluster.id", ondelete="SET NULL"), index=True)
    group_id: Mapped[int | None] = mapped_column(ForeignKey("resource_group.id", ondelete="SET NULL"), index=True)
    encrypted_token: Mapped[str] = mapped_column(LongText)
    """What gateways show its model servers, and what its pods show to fetch the model."""
    restores: Mapped[int | None] = mapped_column(Integer)
    """In a rollback, the number of the revision whose spec it has."""
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"), index=True)
    once_key: Mapped[str | None] = mapped_column(String(64), unique=True)
    """Names the task that deployed it, so that a repeated step finds it and makes no second one."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    rollout: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """Its `Rollout`, with the percentage settled. Users may change it."""
    role: Mapped[Role] = mapped_column(String(16))
    """An ended one keeps its last."""
    phase: Mapped[RevisionPhase] = mapped_column(String(16), default="Starting")
    """Serving from its first ready replica on, also while it is scaled to zero."""
    reason: Mapped[str | None] = mapped_column(String(64))
    cause: Mapped[str | None] = mapped_column(LongText)
    """Why it waits, is unwell or ended, as a sentence."""
    next_step: Mapped[str | None] = mapped_column(LongText)
    served: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """The model's metadata as a replica gave it, with the signature and the provider in use."""
    ready_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]

    wanted_replicas: Mapped[int] = mapped_column(Integer, default=0)
    is_delegated: Mapped[bool] = mapped_column(default=False)
    """A HorizontalPodAutoscaler owns the count, which its fleet copies to `wanted_replicas`."""
    demanded_at: Mapped[datetime | None]
    """When a gateway last held a request for it, for lack of a replica."""

    service: Mapped[Service] = relationship(lazy="joined", innerjoin=True)
    version: Mapped[ModelVersion | None] = relationship()
    cluster: Mapped[Cluster | None] = relationship()
    group: Mapped[ResourceGroup | None] = relationship()
    creator: Mapped[User | None] = relationship()


class Replica(Base):
    """One life of a process or a container. Its fleet writes it, and a restart is a new row."""

    __tablename__ = "service_replica"
    __table_args__ = (Index(None, "revision_id", "id"), Index(None, "phase"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    revision_id: Mapped[int] = mapped_column(ForeignKey("service_revision.id", ondelete="CASCADE"))
    name: Mapped[str] = mapped_column(String(253))
    """Its workload's id, or its pod's name."""
    life: Mapped[str] = mapped_column(String(80), unique=True)
    """What its fleet knows it by."""
    phase: Mapped[ReplicaPhase] = mapped_column(String(16))
    """Pending until it has its resources. Gateways send new requests only to those that are Ready."""
    address: Mapped[str | None] = mapped_column(String(300))
    """HOST:PORT"""
    host: Mapped[str | None] = mapped_column(String(253))
    reason: Mapped[str | None] = mapped_column(String(64))
    cause: Mapped[str | None] = mapped_column(LongText)
    """Why it waits or failed, as a sentence."""
    next_step: Mapped[str | None] = mapped_column(LongText)
    is_own_fault: Mapped[bool] = mapped_column(default=False)
    """It failed by its spec or its program, and was not merely evicted or lost."""
    log_tail: Mapped[str | None] = mapped_column(LongText, deferred=True)
    """Once it has ended."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    ready_at: Mapped[datetime | None]
    draining_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]

    millicores: Mapped[int | None]
    memory_bytes: Mapped[int | None]
    gpu_percent: Mapped[float | None] = mapped_column(Double)
    measured_at: Mapped[datetime | None]

    revision: Mapped[Revision] = relationship()


PRESENT = Replica.phase.in_([phase for phase in get_args(ReplicaPhase) if phase not in GONE])  # so the index serves
HAS_REPLICAS = exists().where(Replica.revision_id == Revision.id, PRESENT)
"""Of a revision."""
ROOM_PREFIX = "revision/"
HOLDS_ROOM = exists().where(Reservation.holder.startswith(ROOM_PREFIX + Revision.uid + "/"))
"""Of a revision on Kubernetes, which may then have a Deployment."""


class ServiceKey(Base):
    __tablename__ = "service_key"
    __table_args__ = (UniqueConstraint("service_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    service_id: Mapped[int] = mapped_column(ForeignKey("service.id", ondelete="CASCADE"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    digest: Mapped[str] = mapped_column(String(64), unique=True)
    """SHA-256 of the whole key, in hexadecimal."""
    hint: Mapped[str] = mapped_column(String(16))
    """Its last characters."""
    requests_per_second: Mapped[float | None] = mapped_column(Double)
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    expires_at: Mapped[datetime | None]
    used_at: Mapped[datetime | None]

    creator: Mapped[User | None] = relationship()


class ServiceEvent(Base):
    """One line of the timeline."""

    __tablename__ = "service_event"
    __table_args__ = (Index(None, "service_id", "id"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    service_id: Mapped[int] = mapped_column(ForeignKey("service.id", ondelete="CASCADE"))
    revision: Mapped[int | None] = mapped_column(Integer)
    """Its number."""
    at: Mapped[datetime]
    type: Mapped[str] = mapped_column(String(32))
    level: Mapped[EventLevel] = mapped_column(String(16))
    message: Mapped[str] = mapped_column(LongText)
    reason: Mapped[str | None] = mapped_column(String(64))
    next_step: Mapped[str | None] = mapped_column(LongText)
