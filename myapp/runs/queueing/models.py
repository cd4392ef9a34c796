from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Integer, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import NEVER_REUSE_IDS, Base, Id, JsonText, LongText, utc_now

WAITS_FOR_GROUP, WAITS_FOR_PROJECT = "GroupQuota", "ProjectQuota"
"""The reasons of a run that has a place in a line."""


class RunPlacement(Base):
    """Where a run on Kubernetes may go, and once it is admitted, where it went."""

    __tablename__ = "run_placement"

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    candidates: Mapped[list[int]] = mapped_column(JsonText)
    """Ids of resource groups, in the order of preference."""
    wanted: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """The `cluster` and `groups` that the user named, for a resubmission."""
    demand: Mapped[str | None] = mapped_column(LongText)
    """A `Demand` as JSON. It stays text so that the queue reads those of like runs only once."""
    precedence: Mapped[int] = mapped_column(Integer, default=0)
    """The part of the run's priority that counts against other projects."""
    queued_at: Mapped[datetime] = mapped_column(default=utc_now)
    first_in_line_at: Mapped[datetime | None]
    """When it first stood at the head of a group's queue."""

    group_id: Mapped[int | None] = mapped_column(ForeignKey("resource_group.id", ondelete="SET NULL"), index=True)
    admitted_at: Mapped[datetime | None]
    """Until then the queue writes the run's state, and from then on the watcher of `Run.cluster_id`."""
    terms: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """A `Terms`: what it holds, and the group's nodes as they were at its admission."""
    unsure: Mapped[bool] = mapped_column(default=False)
    """A quota limits amounts that its document does not tell, so its pods are checked."""
    parked_at: Mapped[datetime | None]
    """It waits for a person and has given its room back. It must not be resumed until this is None again."""


class QueueLine(Base):
    """A group's queue as of the last pass. One row holds all places, since each admission moves them all."""

    __tablename__ = "queue_line"

    group_id: Mapped[int] = mapped_column(ForeignKey("resource_group.id", ondelete="CASCADE"), primary_key=True)
    run_ids: Mapped[list[int]] = mapped_column(JsonText)
    served: Mapped[list[int]] = mapped_column(JsonText)
    """Ids of projects, ending with the one that had a run admitted last."""


class Reservation(Base):
    """Room that something other than a run, such as a notebook, waits for or holds until it deletes this row."""

    __tablename__ = "reservation"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    holder: Mapped[str] = mapped_column(String(64), unique=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    cluster_id: Mapped[int] = mapped_column(ForeignKey("cluster.id", ondelete="CASCADE"), index=True)
    queued_at: Mapped[datetime] = mapped_column(default=utc_now)
    admitted_at: Mapped[datetime | None]

    # On the local cluster.
    amounts: Mapped[dict[str, int] | None] = mapped_column(JsonText)
    """With `GPU_SHARE`, its one GPU also serves others that have that."""
    gpus: Mapped[list[int]] = mapped_column(JsonText, default=list)

    # On Kubernetes, where the queue decides.
    group_id: Mapped[int | None] = mapped_column(ForeignKey("resource_group.id", ondelete="SET NULL"), index=True)
    demand: Mapped[str | None] = mapped_column(LongText)
    terms: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    host: Mapped[str | None] = mapped_column(String(253))
    """The node that its holder was given."""

    is_refused: Mapped[bool] = mapped_column(default=False)
    reason: Mapped[str | None] = mapped_column(String(64))
    cause: Mapped[str | None] = mapped_column(LongText)
    """Why it waits or was refused, as a clause. Once it is admitted, what it obtained, as a sentence."""
    next_step: Mapped[str | None] = mapped_column(LongText)


class GangTurn(Base):
    """A gang of an admitted run, from when it asks for nodes until its task ends."""

    __tablename__ = "gang_turn"

    stand_in_uid: Mapped[str] = mapped_column(String(64), primary_key=True)
    """Of the pod that Argo made for the task."""
    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), index=True)
    shapes: Mapped[list[dict[str, Any]]] = mapped_column(JsonText)
    """The `Shape` of each kind of member."""
    asked_at: Mapped[datetime]
    let_in_at: Mapped[datetime | None]
    placed_at: Mapped[datetime | None]
    """When all its members had been given nodes."""
    gave_way_at: Mapped[datetime | None]
    times_given_way: Mapped[int] = mapped_column(Integer, default=0)
