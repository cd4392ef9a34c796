"""Whoever adds a row here first locks the run's, as a retry does. So of a hold and a removal, one comes first."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, ExactString, LongText, utc_now

Kind = Literal["artifacts", "events", "scratch", "cluster"]


class RunHold(Base):
    __tablename__ = "run_hold"

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    holder: Mapped[str] = mapped_column(ExactString(128), primary_key=True)
    """`pin`, or a subject and the id of its row, such as `model-version:12`."""
    reason: Mapped[str] = mapped_column(LongText)
    """A sentence for users."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class RunExpiry(Base):
    """The decision to remove one kind of a run's things. It is final, unless the run is retried."""

    __tablename__ = "run_expiry"
    __table_args__ = (Index(None, "is_done", "run_id"),)

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    kind: Mapped[Kind] = mapped_column(String(16), primary_key=True)
    at: Mapped[datetime]
    is_loss: Mapped[bool] = mapped_column(default=True)
    """False if the run had nothing of this kind. The row then only spares later sweeps the look."""
    is_done: Mapped[bool] = mapped_column(default=True)
    """False while artifacts are still being deleted."""


class RunDeletion(Base):
    """A user has deleted the run, so nothing shows it. It goes together with the run's row."""

    __tablename__ = "run_deletion"

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    at: Mapped[datetime] = mapped_column(default=utc_now)
    spared_at: Mapped[datetime | None]
    """When its artifacts, which are all that is left, were last found to be in use."""
