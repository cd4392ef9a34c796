from datetime import datetime
from typing import Any

from sqlalchemy import Index, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now


class AuditEntry(Base):
    """It has no foreign keys, so that it outlives the user and the project that it names."""

    __tablename__ = "audit_entry"
    __table_args__ = (
        Index(None, "project_id", "id"),
        Index(None, "user_id", "id"),
        Index(None, "action", "id"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    at: Mapped[datetime] = mapped_column(default=utc_now)
    user_id: Mapped[int | None]
    username: Mapped[str] = mapped_column(ExactString(128))
    project_id: Mapped[int | None]
    action: Mapped[str] = mapped_column(String(64))
    target: Mapped[str] = mapped_column(LongText)
    details: Mapped[dict[str, Any]] = mapped_column(JsonText)
