from datetime import datetime

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, LongText, utc_now
from myapp.names import NAME_LENGTH


class DatasetReading(Base):
    """A run took a version. Both are held by name, which is never given twice, so this outlives them."""

    __tablename__ = "dataset_reading"
    __table_args__ = (Index(None, "project_id", "dataset"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    dataset: Mapped[str] = mapped_column(ExactString(NAME_LENGTH + 16))
    """NAME@NUMBER"""
    run_uid: Mapped[str] = mapped_column(String(36), index=True)
    run_name: Mapped[str] = mapped_column(LongText)
    at: Mapped[datetime] = mapped_column(default=utc_now)
