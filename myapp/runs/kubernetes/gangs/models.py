from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, JsonText
from myapp.runs.kubernetes.observing.models import UID_LENGTH


class RunGang(Base):
    """How far one attempt of a gang has come in its cluster. Each step is stored before the next is taken."""

    __tablename__ = "run_gang"

    uid: Mapped[str] = mapped_column(String(UID_LENGTH), primary_key=True)
    """Of its stand-in."""
    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), index=True)
    operator: Mapped[str | None] = mapped_column(String(16))
    """The cluster's `gang_operator` when its turn came. None until then, and so long nothing is made for it."""
    started_at: Mapped[datetime | None]
    """When all its objects had been made. What is missing from then on is not made again."""
    verdict: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    """A `Verdict`. The first one stands."""
    decided_at: Mapped[datetime | None]
    removed_at: Mapped[datetime | None]
    """When its objects were deleted."""
