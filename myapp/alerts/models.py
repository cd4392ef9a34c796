from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH
from myapp.projects.models import OBJECT_NAME_LENGTH, Project
from myapp.runs.models import NODE_ID_LENGTH

AlertEvent = Literal[
    "started", "pending", "succeeded", "failed", "running_long", "missed_slot", "high_memory", "idle_gpu"
]
ChannelKind = Literal["webhook", "slack", "wecom", "dingtalk", "feishu"]
DeliveryState = Literal["waiting", "sending", "sent", "failed"]


class Channel(Base):
    __tablename__ = "alert_channel"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    kind: Mapped[ChannelKind] = mapped_column(String(16))
    host: Mapped[str] = mapped_column(LongText)
    """The only part of its address that is shown: the rest is a credential."""
    encrypted_url: Mapped[str] = mapped_column(LongText)
    encrypted_secret: Mapped[str | None] = mapped_column(LongText)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_at: Mapped[datetime] = mapped_column(default=utc_now)


# Before the class that names them: another thread may query, and so resolve that name, during this import.
class RuleMember(Base):
    __tablename__ = "alert_rule_member"

    rule_id: Mapped[int] = mapped_column(ForeignKey("alert_rule.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("ab_user.id", ondelete="CASCADE"), primary_key=True, index=True)


class RuleChannel(Base):
    __tablename__ = "alert_rule_channel"

    rule_id: Mapped[int] = mapped_column(ForeignKey("alert_rule.id", ondelete="CASCADE"), primary_key=True)
    channel_id: Mapped[int] = mapped_column(
        ForeignKey("alert_channel.id", ondelete="CASCADE"), primary_key=True, index=True
    )


class Rule(Base):
    """Who hears of one event of one pipeline. Without a row, `defaults` decides."""

    __tablename__ = "alert_rule"
    __table_args__ = (UniqueConstraint("pipeline_id", "event"), Index(None, "event", "enabled"))

    id: Mapped[Id]
    pipeline_id: Mapped[int] = mapped_column(ForeignKey("pipeline.id", ondelete="CASCADE"))
    event: Mapped[AlertEvent] = mapped_column(String(32))
    enabled: Mapped[bool]
    scheduled_only: Mapped[bool]
    after_seconds: Mapped[int | None] = mapped_column(Integer)
    memory_percent: Mapped[int | None] = mapped_column(Integer)
    creator: Mapped[bool]
    runner: Mapped[bool]
    email: Mapped[bool]

    members: Mapped[list[User]] = relationship(secondary="alert_rule_member", order_by=User.username)
    channels: Mapped[list[Channel]] = relationship(secondary="alert_rule_channel", order_by=Channel.name)


class Alert(Base):
    """One thing that happened. It keeps the names, so it can still be read when they have gone."""

    __tablename__ = "alert"
    __table_args__ = (Index(None, "project_id", "id"), Index(None, "routed", "id"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    occasion: Mapped[str] = mapped_column(String(128), unique=True)
    """Names the state change, so that it makes one alert however many see it."""
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    pipeline_id: Mapped[int | None] = mapped_column(ForeignKey("pipeline.id", ondelete="SET NULL"), index=True)
    pipeline_name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    event: Mapped[AlertEvent] = mapped_column(String(32))
    subject: Mapped[str] = mapped_column(ExactString(OBJECT_NAME_LENGTH))
    """The name of the run, or for a missed slot of the schedule."""
    run_uid: Mapped[str | None] = mapped_column(String(36), index=True)
    attempt: Mapped[int | None] = mapped_column(Integer)
    node_id: Mapped[str | None] = mapped_column(ExactString(NODE_ID_LENGTH))
    schedule_id: Mapped[int | None]
    slot_at: Mapped[datetime | None]
    runner_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    cause: Mapped[str] = mapped_column(LongText)
    next_step: Mapped[str | None] = mapped_column(LongText)
    log: Mapped[str | None] = mapped_column(LongText)
    created_at: Mapped[datetime] = mapped_column(default=utc_now, index=True)
    routed: Mapped[bool] = mapped_column(default=False)
    """A worker has added its log lines, and made its notices and deliveries."""

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)


class Notice(Base):
    """An alert in a person's inbox."""

    __tablename__ = "alert_notice"
    __table_args__ = (Index(None, "user_id", "is_read", "alert_id"),)

    alert_id: Mapped[int] = mapped_column(ForeignKey("alert.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("ab_user.id", ondelete="CASCADE"), primary_key=True)
    is_read: Mapped[bool] = mapped_column(default=False)


class Delivery(Base):
    """One message to a channel or a person's mailbox: an alert, a digest of several, or a test."""

    __tablename__ = "alert_delivery"
    __table_args__ = (
        Index(None, "project_id", "id"),
        Index(None, "channel_id", "event", "id"),
        Index(None, "user_id", "project_id", "event", "id"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(String(36), unique=True)
    """The id that users and receivers see. It is the same at every try."""
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    kind: Mapped[ChannelKind | Literal["email"]] = mapped_column(String(16))
    channel_id: Mapped[int | None] = mapped_column(ForeignKey("alert_channel.id", ondelete="SET NULL"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"))
    receiver: Mapped[str] = mapped_column(ExactString(128))
    """The name of the channel or of the user."""
    event: Mapped[AlertEvent | Literal["test"]] = mapped_column(String(32))
    alert_count: Mapped[int] = mapped_column(Integer, default=0)
    created_at: Mapped[datetime] = mapped_column(index=True)
    planned_at: Mapped[datetime]
    """When its first try is due. If that is after `created_at` it is a digest, which alerts join until then."""

    state: Mapped[DeliveryState] = mapped_column(String(16), default="waiting")
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """Set until it ends. A worker that takes it moves this on, so that another takes it if the first is killed."""
    claims: Mapped[int] = mapped_column(Integer, default=0)
    """How often it was taken. Only the latest taker may store a result."""
    failures: Mapped[int] = mapped_column(Integer, default=0)
    """Since it was made or last resent."""
    history: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """`format` and `tries`, each with `at` and `error`."""

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)


class DeliveredAlert(Base):
    __tablename__ = "alert_delivery_part"

    delivery_id: Mapped[int] = mapped_column(ForeignKey("alert_delivery.id", ondelete="CASCADE"), primary_key=True)
    alert_id: Mapped[int] = mapped_column(ForeignKey("alert.id", ondelete="CASCADE"), primary_key=True, index=True)
