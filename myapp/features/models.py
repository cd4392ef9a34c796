"""Whoever changes a view, or records a materialisation of it, first locks the view's row."""

from datetime import datetime
from typing import Literal, TypedDict

from sqlalchemy import ForeignKey, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.data.sources.models import Source
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH, new_uid
from myapp.projects.models import Project

KeyType = Literal["text", "integer"]
FeatureType = Literal[
    "text", "integer", "float", "boolean", "date", "timestamp", "text_list", "integer_list", "float_list"
]
"""An integer has 64 bits, and so has a float."""


class Key(TypedDict):
    name: str
    type: KeyType


class Feature(TypedDict):
    name: str
    """Also that of its column."""
    type: FeatureType
    description: str


class Entity(Base):
    """What features describe, such as a customer. Only its description ever changes."""

    __tablename__ = "feature_entity"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    description: Mapped[str] = mapped_column(LongText, default="")
    keys: Mapped[list[Key]] = mapped_column(JsonText)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


def new_online_uid() -> str:
    return new_uid("f")


class FeatureView(Base):
    __tablename__ = "feature_view"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    description: Mapped[str] = mapped_column(LongText, default="")
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_at: Mapped[datetime] = mapped_column(default=utc_now)
    ttl_seconds: Mapped[int | None]
    """A value counts while it is at most so old, by its event time. None is for ever."""
    schedule_id: Mapped[int | None] = mapped_column(ForeignKey("schedule.id", ondelete="SET NULL"), index=True)
    pipeline_id: Mapped[int | None] = mapped_column(ForeignKey("pipeline.id", ondelete="SET NULL"), index=True)
    """What its schedule runs."""
    once_key: Mapped[str | None] = mapped_column(String(64))
    """Names the operation that last saved it, so that a repeated one changes nothing."""

    revision: Mapped[int] = mapped_column(Integer, default=1)
    """Counts its definitions: the columns from `entity_id` on, but for descriptions and `dataset_version`."""
    online_uid: Mapped[str] = mapped_column(String(20), unique=True, default=new_online_uid)
    """Names its values in the online store. Each definition has its own, so those of two never mix."""

    entity_id: Mapped[int] = mapped_column(ForeignKey("feature_entity.id"), index=True)
    key_columns: Mapped[list[str]] = mapped_column(JsonText)
    """The column for each of the entity's keys."""
    features: Mapped[list[Feature]] = mapped_column(JsonText)
    time_column: Mapped[str] = mapped_column(LongText)
    known_column: Mapped[str | None] = mapped_column(LongText)
    """When a row became known. Without it, that is its event time."""
    timezone: Mapped[str] = mapped_column(String(64), default="UTC")
    """Of dates, and of times that name no zone."""
    dataset: Mapped[str | None] = mapped_column(ExactString(NAME_LENGTH))
    dataset_version: Mapped[int | None] = mapped_column(Integer)
    """None follows the latest."""
    source_id: Mapped[int | None] = mapped_column(ForeignKey("data_source.id"), index=True)
    source_table: Mapped[str | None] = mapped_column(LongText)
    source_query: Mapped[str | None] = mapped_column(LongText)

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)
    entity: Mapped[Entity] = relationship(lazy="joined", innerjoin=True)
    source: Mapped[Source | None] = relationship(lazy="joined")

    @property
    def dataset_reference(self) -> str | None:
        return self.dataset and f"{self.dataset}@{self.dataset_version or 'latest'}"


class Materialization(Base):
    """One that came to an end, well or not."""

    __tablename__ = "feature_materialization"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[Id]
    view_id: Mapped[int] = mapped_column(ForeignKey("feature_view.id", ondelete="CASCADE"), index=True)
    revision: Mapped[int] = mapped_column(Integer)
    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"), index=True)
    started_at: Mapped[datetime]
    """It took what was known then."""
    finished_at: Mapped[datetime]
    failure: Mapped[str | None] = mapped_column(LongText)
    full: Mapped[bool] = mapped_column("is_full", default=False)
    dataset_version: Mapped[int | None] = mapped_column(Integer)
    rows_read: Mapped[int] = mapped_column(default=0)
    rows_unusable: Mapped[int] = mapped_column(default=0)
    """Those without a key or a time."""
    keys: Mapped[int] = mapped_column("key_count", default=0)
    keys_written: Mapped[int] = mapped_column(default=0)
    newest_event_at: Mapped[datetime | None]
    notes: Mapped[list[str]] = mapped_column(JsonText, default=list)
    mark: Mapped[str | None] = mapped_column(String(64))
    """What it sealed the online values with."""
    snapshot: Mapped[str | None] = mapped_column(LongText)
    """The storage's key of its list of those values."""
