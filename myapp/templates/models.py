from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.database import Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH
from myapp.projects.models import Project


class JobTemplate(Base):
    """A project's template, or a shared one. Built-in ones are files and have no row."""

    __tablename__ = "job_template"
    __table_args__ = (UniqueConstraint("owner_key", "name"),)

    id: Mapped[Id]
    project_id: Mapped[int | None] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"), index=True)
    """None for a shared one."""
    owner_key: Mapped[int]
    """`project_id`, with 0 for None, since unique constraints ignore NULL."""
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    latest_version: Mapped[int] = mapped_column(Integer)
    archived: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    project: Mapped[Project | None] = relationship()


class JobTemplateVersion(Base):
    """Never changed or deleted, since pipelines pin it."""

    __tablename__ = "job_template_version"
    __table_args__ = (UniqueConstraint("template_id", "number"),)

    id: Mapped[Id]
    template_id: Mapped[int] = mapped_column(ForeignKey("job_template.id", ondelete="CASCADE"))
    number: Mapped[int] = mapped_column(Integer)
    document: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """`{"format", "spec"}`."""
    component: Mapped[str | None] = mapped_column(LongText, deferred=True)
    """The component.yaml that it was imported from."""
    component_digest: Mapped[str | None] = mapped_column(String(64))
    author_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    template: Mapped[JobTemplate] = relationship(lazy="joined", innerjoin=True)
    author: Mapped[User | None] = relationship(lazy="joined")
