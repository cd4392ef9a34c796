from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, Integer, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, ExactString, JsonText, LongText
from myapp.runs.models import NODE_ID_LENGTH

UID_LENGTH = 64


class RunPod(Base):
    """A pod of a run, as it was last seen. The row outlives the pod."""

    __tablename__ = "run_pod"
    __table_args__ = (Index(None, "run_id", "node_id"), Index(None, "cluster_id", "deleted_at"))

    uid: Mapped[str] = mapped_column(String(UID_LENGTH), primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"))
    cluster_id: Mapped[int] = mapped_column(ForeignKey("cluster.id", ondelete="CASCADE"))
    attempt: Mapped[int] = mapped_column(Integer, default=1)
    """The run's, when the pod was first seen."""
    node_id: Mapped[str | None] = mapped_column(ExactString(NODE_ID_LENGTH))
    """None for a pod that is no task's, such as Argo's agent."""
    gang_of: Mapped[str | None] = mapped_column(String(UID_LENGTH), index=True)
    """For a member of a gang, the UID of the stand-in. All of them have the task's `node_id`."""
    member_rank: Mapped[int | None]
    name: Mapped[str] = mapped_column(ExactString(253))
    namespace: Mapped[str] = mapped_column(ExactString(63))
    host: Mapped[str | None] = mapped_column(ExactString(253))
    """The cluster's node that it was scheduled on."""
    resource_version: Mapped[str] = mapped_column(String(128), default="")
    phase: Mapped[str] = mapped_column(String(16))
    requests: Mapped[dict[str, int]] = mapped_column(JsonText)
    """What the scheduler counts for it, by Kubernetes' names: millicores, bytes and counts."""
    first_seen_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]
    """Set also when it was deleted before its end."""
    deleted_at: Mapped[datetime | None]
    interrupted: Mapped[bool] = mapped_column(default=False)
    """Its deletion began before it had ended."""
    look_at: Mapped[datetime | None]
    """When `account` is out of date. None until there is news."""
    account: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """An `Account`: what was made of the pod, and what the timeline has said of it."""
    manifest: Mapped[dict[str, Any]] = mapped_column(JsonText)


class ClusterObject(Base):
    """A Job or a claim in one of the platform's namespaces, as it was last seen."""

    __tablename__ = "cluster_object"
    __table_args__ = (Index(None, "cluster_id", "kind", "deleted_at"), Index(None, "namespace", "name"))

    uid: Mapped[str] = mapped_column(String(UID_LENGTH), primary_key=True)
    cluster_id: Mapped[int] = mapped_column(ForeignKey("cluster.id", ondelete="CASCADE"))
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), index=True)
    """None for one that is no single run's, such as the claim of the workspaces."""
    kind: Mapped[str] = mapped_column(String(64))
    namespace: Mapped[str] = mapped_column(ExactString(63))
    name: Mapped[str] = mapped_column(ExactString(253))
    resource_version: Mapped[str] = mapped_column(String(128))
    deleted_at: Mapped[datetime | None]
    manifest: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """Without a Job's pod template."""


class ClusterEvent(Base):
    """A Kubernetes Event about a pod, a Job or a claim. The cluster forgets it after an hour."""

    __tablename__ = "cluster_event"
    __table_args__ = (Index(None, "run_id", "last_at"),)

    uid: Mapped[str] = mapped_column(String(UID_LENGTH), primary_key=True)
    cluster_id: Mapped[int] = mapped_column(ForeignKey("cluster.id", ondelete="CASCADE"), index=True)
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"))
    """None while its object is unknown, or is no single run's."""
    object_uid: Mapped[str] = mapped_column(String(UID_LENGTH), index=True)
    container: Mapped[str] = mapped_column(String(63))
    """Empty if it is about the whole object."""
    is_warning: Mapped[bool]
    reason: Mapped[str] = mapped_column(String(128))
    message: Mapped[str] = mapped_column(LongText)
    count: Mapped[int]
    last_at: Mapped[datetime]
