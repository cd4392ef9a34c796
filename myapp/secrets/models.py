from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, ExactString, Id, LongText, utc_now

SECRET_NAME_LENGTH = 128


class ProjectSecret(Base):
    __tablename__ = "project_secret"
    __table_args__ = (UniqueConstraint("project_id", "name"),)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"))
    name: Mapped[str] = mapped_column(ExactString(SECRET_NAME_LENGTH))
    encrypted_value: Mapped[str] = mapped_column(LongText)
    size: Mapped[int]
    """Of the value, in bytes. Only for the project's limit: it is never shown."""
    masked: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_at: Mapped[datetime] = mapped_column(default=utc_now)
    updated_by: Mapped[str] = mapped_column(ExactString(128))
    """A user's name, which outlives the user."""
