from datetime import datetime
from typing import Any, TypedDict

from sqlalchemy import ForeignKey, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from cubeyard.serving.formats.found import Adapter
from cubeyard.serving.signatures import Framework, Signature
from myapp.accounts.models import User
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH
from myapp.projects.models import Project


class ModelFile(TypedDict):
    path: str
    size: int
    sha256: str


class RegisteredModel(Base):
    __tablename__ = "registered_model"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    description: Mapped[str] = mapped_column(LongText, default="")
    last_number: Mapped[int] = mapped_column(Integer, default=0)
    """So that a deleted version's number is never given again."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_at: Mapped[datetime] = mapped_column(default=utc_now)

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)


class ModelVersion(Base):
    """Only its description ever changes."""

    __tablename__ = "model_version"
    __table_args__ = (UniqueConstraint("model_id", "number"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(String(20), unique=True)
    """Names its folder in the storage."""
    model_id: Mapped[int] = mapped_column(ForeignKey("registered_model.id"))
    number: Mapped[int] = mapped_column(Integer)
    description: Mapped[str] = mapped_column(LongText, default="")
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    framework: Mapped[Framework] = mapped_column(String(32))
    entry: Mapped[str] = mapped_column(LongText)
    """What the framework opens: one of its files or folders, or "." for all of it."""
    signature: Mapped[Signature | None] = mapped_column(JsonText)
    adapter: Mapped[Adapter | None] = mapped_column(JsonText)
    remarks: Mapped[list[str]] = mapped_column(JsonText, default=list)
    """What reading its files found amiss, as sentences."""
    metrics: Mapped[dict[str, float]] = mapped_column(JsonText, default=dict)
    files: Mapped[list[ModelFile]] = mapped_column(JsonText, deferred=True)
    size: Mapped[int]
    checksum: Mapped[str] = mapped_column(String(64))

    run_id: Mapped[int | None] = mapped_column(ForeignKey("run.id", ondelete="SET NULL"), index=True)
    lineage: Mapped[dict[str, Any] | None] = mapped_column(JsonText, deferred=True)
    """Its run, task and their inputs as they were, which outlives the run."""
    once_key: Mapped[str | None] = mapped_column(String(64), unique=True)
    """Names the task that registered it, so that a repeated step finds it and makes no second one."""

    model: Mapped[RegisteredModel] = relationship(lazy="joined", innerjoin=True)
    creator: Mapped[User | None] = relationship()

    @property
    def reference(self) -> str:
        return f"{self.model.name}@{self.number}"


class ModelAlias(Base):
    __tablename__ = "model_alias"

    model_id: Mapped[int] = mapped_column(ForeignKey("registered_model.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH), primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("model_version.id"), index=True)
    set_at: Mapped[datetime] = mapped_column(default=utc_now)


class LooseFolder(Base):
    """A folder of the storage that no version owns, since it is still being filled or its version has gone."""

    __tablename__ = "loose_model_folder"

    uid: Mapped[str] = mapped_column(String(20), primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"), index=True)
    kept_until: Mapped[datetime | None]
    """None once its removal is decided."""
