from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH

DEFAULT_PROJECT = "default"
DESCRIPTION_LENGTH = 2000
OBJECT_NAME_LENGTH = 253  # as in Kubernetes

ProjectRole = Literal["viewer", "developer", "owner"]
"""Each may do all that the one before it may."""


class Project(Base):
    __tablename__ = "project"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH), unique=True)
    description: Mapped[str] = mapped_column(LongText, default="")
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class Member(Base):
    __tablename__ = "project_member"
    __table_args__ = (UniqueConstraint("project_id", "user_id"),)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    user_id: Mapped[int] = mapped_column(ForeignKey("ab_user.id", ondelete="CASCADE"), index=True)
    role: Mapped[ProjectRole] = mapped_column(String(16))
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)
    project: Mapped[Project] = relationship()


class ProjectObject(Base):
    """A Kubernetes-style object that runs refer to by kind and name."""

    __tablename__ = "project_object"
    __table_args__ = (UniqueConstraint("scope", "kind", "name"),)

    id: Mapped[Id]
    project_id: Mapped[int | None] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"), index=True)
    """None for what belongs to the whole installation."""
    scope: Mapped[int]
    """`project_id`, with 0 for None, since unique constraints ignore NULL."""
    kind: Mapped[str] = mapped_column(String(64))
    name: Mapped[str] = mapped_column(ExactString(OBJECT_NAME_LENGTH))
    document: Mapped[dict[str, Any]] = mapped_column(JsonText)
    """What members may see. Of a Secret's values it holds only the keys."""
    encrypted_document: Mapped[str | None] = mapped_column(LongText)
    """A Secret in full."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_at: Mapped[datetime] = mapped_column(default=utc_now)
