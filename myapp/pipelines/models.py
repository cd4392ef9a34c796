from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH

VersionSource = Literal["editor", "upload"]


class Pipeline(Base):
    __tablename__ = "pipeline"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    description: Mapped[str] = mapped_column(LongText, default="")
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    highest_deleted_number: Mapped[int | None] = mapped_column(Integer)
    """Runs name their version by its number, so none is given out twice."""


class PipelineVersion(Base):
    """It never changes."""

    __tablename__ = "pipeline_version"
    __table_args__ = (UniqueConstraint("pipeline_id", "number"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    pipeline_id: Mapped[int] = mapped_column(ForeignKey("pipeline.id", ondelete="CASCADE"))
    number: Mapped[int] = mapped_column(Integer)
    source: Mapped[VersionSource] = mapped_column(String(16))
    author_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    note: Mapped[str] = mapped_column(LongText, default="")
    restored_from: Mapped[int | None] = mapped_column(Integer)
    task_count: Mapped[int] = mapped_column(Integer)
    runnable: Mapped[bool]
    content: Mapped[dict[str, Any]] = mapped_column(JsonText, deferred=True)
    """A `content.Content`."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    author: Mapped[User | None] = relationship(lazy="joined")
