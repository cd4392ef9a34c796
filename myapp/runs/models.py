from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Double, ForeignKey, ForeignKeyConstraint, Index, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.clusters.models import Cluster
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH
from myapp.projects.models import OBJECT_NAME_LENGTH, Project

NODE_ID_LENGTH = OBJECT_NAME_LENGTH + 11  # a dash and a 32-bit number
KEY_LENGTH = 128
LABEL_NAME_LENGTH = 317  # as in Kubernetes
LABEL_VALUE_LENGTH = 253
METRIC_NAME_LENGTH = 128
DISPLAY_NAME_LENGTH = 255
LISTED_COLUMNS = ("project_id", "id", "phase", "creator_id", "experiment_id", "created_at", "name", "display_name")

Shutdown = Literal["Stop", "Terminate"]
EventLevel = Literal["info", "warning", "error"]


class Experiment(Base):
    __tablename__ = "experiment"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    description: Mapped[str] = mapped_column(LongText, default="")
    archived: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class Run(Base):
    __tablename__ = "run"
    __table_args__ = (
        UniqueConstraint("project_id", "idempotency_key"),
        UniqueConstraint("project_id", "artifact_folder"),
        Index(None, "project_id", "id"),
        Index(None, "project_id", "phase", "id"),
        Index(None, "finished_at", "driver"),
        Index("ix_run_listed", *LISTED_COLUMNS),
        Index(None, "experiment_id", "phase", "id"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(String(36), unique=True)
    """The id that users see, and the Workflow's `metadata.uid`."""
    trace_id: Mapped[str] = mapped_column(String(32), unique=True)
    name: Mapped[str] = mapped_column(ExactString(OBJECT_NAME_LENGTH), index=True)
    """The Workflow's name. A file with a fixed name may be run any number of times, so it is not unique."""
    display_name: Mapped[str | None] = mapped_column(ExactString(DISPLAY_NAME_LENGTH))
    """What its submitter calls it, in any script. Like the description, it comes from an annotation."""
    description: Mapped[str | None] = mapped_column(LongText)
    archived_at: Mapped[datetime | None]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    cluster_id: Mapped[int] = mapped_column(ForeignKey("cluster.id"))
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    resubmitted_from_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"), index=True)
    experiment_id: Mapped[int | None]
    """No foreign key: to add one, SQLite would rebuild the table and forget which ids it has given out."""
    idempotency_key: Mapped[str | None] = mapped_column(ExactString(KEY_LENGTH))
    request_digest: Mapped[str] = mapped_column(String(64))
    """Tells a repeated request from another one that reuses its key."""
    artifact_folder: Mapped[str] = mapped_column(ExactString(OBJECT_NAME_LENGTH + 37))
    priority: Mapped[int] = mapped_column(default=0)
    parameters: Mapped[dict[str, str]] = mapped_column(JsonText)
    labels: Mapped[dict[str, str]] = mapped_column(JsonText)
    annotations: Mapped[dict[str, str]] = mapped_column(JsonText)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    # What users want. Requests write these and raise `wanted_revision`.
    suspended: Mapped[bool] = mapped_column(default=False)
    shutdown: Mapped[Shutdown | None] = mapped_column(String(16))
    shutdown_at: Mapped[datetime | None]
    attempt: Mapped[int] = mapped_column(Integer, default=1)
    wanted_revision: Mapped[int] = mapped_column(default=0)

    # What is. Only the run's driver writes these, and raises `revision`.
    driver: Mapped[str | None] = mapped_column(String(64))
    revision: Mapped[int] = mapped_column(default=0)
    phase: Mapped[str] = mapped_column(String(16))
    """What users are shown: Pending also when the Workflow is Running but all its tasks wait."""
    workflow_phase: Mapped[str] = mapped_column(String(16))
    message: Mapped[str] = mapped_column(LongText, default="")
    """The Workflow's `status.message`."""
    reason: Mapped[str | None] = mapped_column(String(64))
    cause: Mapped[str | None] = mapped_column(LongText)
    """Why it waits or failed, as a sentence."""
    next_step: Mapped[str | None] = mapped_column(LongText)
    cause_node_id: Mapped[str | None] = mapped_column(ExactString(NODE_ID_LENGTH))
    outputs: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    task_count: Mapped[int] = mapped_column(Integer, default=0)
    ended_task_count: Mapped[int] = mapped_column(Integer, default=0)
    next_node_number: Mapped[int] = mapped_column(Integer, default=0)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)
    cluster: Mapped[Cluster] = relationship(lazy="joined", innerjoin=True)
    creator: Mapped[User | None] = relationship(lazy="joined")
    experiment: Mapped[Experiment | None] = relationship(
        primaryjoin="foreign(Run.experiment_id) == Experiment.id", lazy="joined"
    )


class _PartOfRun(Base):
    __abstract__ = True

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"))


class RunDocument(Base):
    """What was submitted. It never changes, and stands apart so that lists of runs do not read it."""

    __tablename__ = "run_document"

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    workflow: Mapped[dict[str, Any]] = mapped_column(JsonText)
    library: Mapped[list[dict[str, Any]]] = mapped_column(JsonText)
    """The templates that it refers to as they were then, and the ConfigMaps and claims that came with it."""
    encrypted_secrets: Mapped[str | None] = mapped_column(LongText)


class RunLabel(Base):
    __tablename__ = "run_label"
    __table_args__ = (Index(None, "name", "value", "run_id"), {"sqlite_with_rowid": False})

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(ExactString(LABEL_NAME_LENGTH), primary_key=True)
    value: Mapped[str] = mapped_column(ExactString(LABEL_VALUE_LENGTH))


class RunNode(Base):
    __tablename__ = "run_node"
    __table_args__ = (Index(None, "run_id", "revision"), Index(None, "run_id", "node_id"))

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    node_id: Mapped[str] = mapped_column(ExactString(NODE_ID_LENGTH))
    revision: Mapped[int]
    """The run's, when this row last changed."""
    attempt: Mapped[int] = mapped_column(Integer)
    replaced: Mapped[bool] = mapped_column(default=False)
    """A retry of the run has put it aside. It stays for its log, and `node_id` is unique only among the others."""
    name: Mapped[str] = mapped_column(LongText)
    display_name: Mapped[str] = mapped_column(LongText)
    label: Mapped[str] = mapped_column(LongText)
    """What messages call it: its display name after those of the templates around it."""
    type: Mapped[str] = mapped_column(String(16))
    phase: Mapped[str] = mapped_column(String(16))
    message: Mapped[str] = mapped_column(LongText)
    reason: Mapped[str | None] = mapped_column(String(64))
    cause: Mapped[str | None] = mapped_column(LongText)
    next_step: Mapped[str | None] = mapped_column(LongText)
    owner_id: Mapped[str | None] = mapped_column(ExactString(NODE_ID_LENGTH))
    task_id: Mapped[str | None] = mapped_column(String(64))
    started_at: Mapped[datetime]
    running_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    details: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """The fields of the engine's `Node` that no query needs. `records` lists them."""
    resume_with: Mapped[dict[str, str] | None] = mapped_column(JsonText)
    """Set by the request that resumes a suspend step."""
    supplied: Mapped[dict[str, str] | None] = mapped_column(JsonText)
    """Outputs that a suspend step was given ahead of that."""


class _PartOfNode(Base):
    __abstract__ = True

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True, sort_order=-1)
    node_number: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False, sort_order=-1)


class TaskManifest(_PartOfNode):
    """What a task was given to run."""

    __tablename__ = "task_manifest"

    document: Mapped[dict[str, Any]] = mapped_column(JsonText)


class MetricsFile(_PartOfNode):
    """A task's `mlpipeline-metrics`. It is noted together with the task's end, and read afterwards."""

    __tablename__ = "metrics_file"
    __table_args__ = (Index(None, "is_read", "run_id"),)

    is_read: Mapped[bool] = mapped_column(default=False)
    problem: Mapped[str | None] = mapped_column(LongText)


class RunMetric(Base):
    __tablename__ = "run_metric"
    __table_args__ = (
        ForeignKeyConstraint(
            ("run_id", "node_number"), ("metrics_file.run_id", "metrics_file.node_number"), ondelete="CASCADE"
        ),
        Index(None, "run_id", "node_number"),
    )

    run_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    position: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    """Counts from 0 in each run, so that a list reads the first few of many runs at once."""
    node_number: Mapped[int] = mapped_column(Integer)
    name: Mapped[str] = mapped_column(ExactString(METRIC_NAME_LENGTH))
    value: Mapped[float | None] = mapped_column(Double)
    """Null for NaN and the infinities."""
    text: Mapped[str] = mapped_column(String(64))
    """The number as the task wrote it."""
    format: Mapped[Literal["RAW", "PERCENTAGE"]] = mapped_column(String(16))


class RunEvent(_PartOfRun):
    """One line of the timeline."""

    __tablename__ = "run_event"
    __table_args__ = (Index(None, "run_id", "id"), Index(None, "run_id", "node_id"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    at: Mapped[datetime]
    attempt: Mapped[int] = mapped_column(Integer)
    node_id: Mapped[str | None] = mapped_column(ExactString(NODE_ID_LENGTH))
    type: Mapped[str] = mapped_column(String(32))
    level: Mapped[EventLevel] = mapped_column(String(16))
    message: Mapped[str] = mapped_column(LongText)
    reason: Mapped[str | None] = mapped_column(String(64))
    next_step: Mapped[str | None] = mapped_column(LongText)


class LockRequest(_PartOfRun):
    """A holder of a mutex or semaphore, or without a slot, one who waits for it."""

    __tablename__ = "lock_request"
    __table_args__ = (
        UniqueConstraint("lock_digest", "slot"),
        UniqueConstraint("run_id", "holder", "lock_digest"),
        Index(None, "lock_digest", "slot", "turn", "run_id", "id"),
    )

    id: Mapped[Id]
    lock_digest: Mapped[str] = mapped_column(String(64))
    """Of the project and the lock's name, which may be of any length."""
    holder: Mapped[str] = mapped_column(ExactString(NODE_ID_LENGTH))
    """A node's id, or empty for the run as a whole."""
    turn: Mapped[int]
    """The run's priority, negated, so that the queue is in the order of one index."""
    slot: Mapped[int | None] = mapped_column(Integer)


class ResourceGrant(_PartOfRun):
    """What a task holds of its cluster until it ends."""

    __tablename__ = "resource_grant"
    __table_args__ = (UniqueConstraint("run_id", "task_id"),)

    id: Mapped[Id]
    cluster_id: Mapped[int] = mapped_column(ForeignKey("cluster.id"), index=True)
    task_id: Mapped[str] = mapped_column(String(64))
    millicores: Mapped[int]
    memory: Mapped[int]
    gpus: Mapped[list[int]] = mapped_column(JsonText)
    daemon: Mapped[bool]
    """It ends only when the tasks beside it have, so they cannot wait for it."""


class CacheEntry(Base):
    """The outputs of a memoized template."""

    __tablename__ = "cache_entry"
    __table_args__ = (UniqueConstraint("project_id", "key_digest"),)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    key_digest: Mapped[str] = mapped_column(String(64))
    """Of the cache's name and the key."""
    outputs: Mapped[dict[str, Any]] = mapped_column(JsonText)
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
