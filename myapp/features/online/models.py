from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, ExactString, LongText

KEY_LENGTH = 128


class OnlineValue(Base):
    """A row of the embedded store. It has no foreign key: a cascade over millions would hold up every writer."""

    __tablename__ = "online_value"
    __table_args__ = ({"sqlite_with_rowid": False},)

    shelf: Mapped[str] = mapped_column(ExactString(32), primary_key=True)
    entity_key: Mapped[str] = mapped_column(ExactString(KEY_LENGTH), primary_key=True)
    """A JSON list, or the digest of a long one. The empty key holds the shelf's mark."""
    event_time: Mapped[int]
    known_at: Mapped[int]
    written_at: Mapped[int]
    content: Mapped[str] = mapped_column(LongText)


class DiscardedShelf(Base):
    """Values that are yet to be removed."""

    __tablename__ = "discarded_shelf"

    uid: Mapped[str] = mapped_column(ExactString(32), primary_key=True)
    project_id: Mapped[int]
    discarded_at: Mapped[datetime]
