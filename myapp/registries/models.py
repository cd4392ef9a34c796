from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.names import NAME_LENGTH
from myapp.projects.models import Project


# Before the class that names it: another thread may query, and so resolve that name, during this import.
class RegistryGrant(Base):
    """The project may use the registry."""

    __tablename__ = "registry_grant"

    registry_id: Mapped[int] = mapped_column(ForeignKey("registry.id", ondelete="CASCADE"), primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"), primary_key=True, index=True)


class Registry(Base):
    __tablename__ = "registry"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH), unique=True)
    host: Mapped[str] = mapped_column(String(255), unique=True)
    """As images name it, with its port if it has one."""
    prefix: Mapped[str] = mapped_column(String(128))
    """The projects' repositories lie below it."""
    plain_http: Mapped[bool]
    ca_certificate: Mapped[str | None] = mapped_column(LongText)
    push_username: Mapped[str | None] = mapped_column(LongText)
    """None for a registry that is only read. This login never leaves the platform's own processes."""
    encrypted_push_password: Mapped[str | None] = mapped_column(LongText)
    pull_username: Mapped[str | None] = mapped_column(LongText)
    """Pods get this login, so the developers of its projects can read it."""
    encrypted_pull_password: Mapped[str | None] = mapped_column(LongText)
    all_projects: Mapped[bool]
    findings: Mapped[list[dict[str, Any]] | None] = mapped_column(JsonText)
    """Of the last check."""
    checked_at: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_at: Mapped[datetime] = mapped_column(default=utc_now)

    projects: Mapped[list[Project]] = relationship(secondary="registry_grant", order_by=Project.name)

    @property
    def writable(self) -> bool:
        return self.push_username is not None

    def folder_of(self, project_id: int) -> str:
        """Names can be chosen and given up, and ids cannot."""
        return f"{self.prefix}/p{project_id}"
