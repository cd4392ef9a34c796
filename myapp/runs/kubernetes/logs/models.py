from typing import Any, Literal

from sqlalchemy import ForeignKey, ForeignKeyConstraint, Index, Integer, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, JsonText, LongBytes

LogState = Literal["growing", "whole", "stored"]
_KEY = ("run_id", "pod_uid", "container")


class PodLog(Base):
    """One container's log. Until it is `stored` under its key, its bytes are in its pieces."""

    __tablename__ = "pod_log"
    __table_args__ = (Index(None, "state", "run_id"),)

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    pod_uid: Mapped[str] = mapped_column(String(64), primary_key=True)
    container: Mapped[str] = mapped_column(String(63), primary_key=True)
    state: Mapped[LogState] = mapped_column(String(16))
    size: Mapped[int]
    bookmark: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """Where reading the pod goes on, while it grows."""
    events: Mapped[list[str] | None] = mapped_column(JsonText)
    """Of a log `main`: its lines `::event::`, so that a new watcher need not read it for them."""


class PodLogPiece(Base):
    __tablename__ = "pod_log_piece"
    __table_args__ = (
        ForeignKeyConstraint(_KEY, [f"pod_log.{each}" for each in _KEY], "fk_pod_log_piece_log", ondelete="CASCADE"),
    )

    run_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    pod_uid: Mapped[str] = mapped_column(String(64), primary_key=True)
    container: Mapped[str] = mapped_column(String(63), primary_key=True)
    first_byte: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    size: Mapped[int] = mapped_column(Integer)
    data: Mapped[bytes | None] = mapped_column(LongBytes)
    """None for a segment, which is in the storage."""
