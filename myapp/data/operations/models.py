from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Integer, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.projects.models import Project
from myapp.runs.models import Run

OperationPhase = Literal["Pending", "Running", "Succeeded", "Failed", "Cancelled"]
UNFINISHED: tuple[OperationPhase, ...] = ("Pending", "Running")
TARGET_LENGTH = 200


class Operation(Base):
    __tablename__ = "operation"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(String(20), unique=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"), index=True)
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    kind: Mapped[str] = mapped_column(String(64))
    title: Mapped[str] = mapped_column(LongText)
    target: Mapped[str | None] = mapped_column(ExactString(TARGET_LENGTH))
    """What it works on, such as `datasets/churn`, so that a page finds its own."""
    arguments: Mapped[dict[str, Any]] = mapped_column(JsonText, deferred=True)
    is_quick: Mapped[bool]
    is_private: Mapped[bool]
    once_key: Mapped[str | None] = mapped_column(ExactString(64), unique=True)
    run_id: Mapped[int | None] = mapped_column(ForeignKey(Run.id, ondelete="SET NULL"), index=True)
    node_number: Mapped[int | None] = mapped_column(Integer)
    """With `run_id`, the step that waits for it."""

    phase: Mapped[OperationPhase] = mapped_column(String(16), default="Pending", index=True)
    attempt: Mapped[int] = mapped_column(Integer, default=0)
    """Counts its starts. Only the process of the latest may write."""
    deaths: Mapped[int] = mapped_column(Integer, default=0)
    leased_until: Mapped[datetime | None]
    progress: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    result: Mapped[dict[str, Any] | None] = mapped_column(JsonText, deferred=True)
    failure: Mapped[dict[str, Any] | None] = mapped_column(JsonText)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None] = mapped_column(index=True)

    project: Mapped[Project] = relationship()
    creator: Mapped[User | None] = relationship()

    @property
    def key(self) -> str:
        return self.once_key or self.uid
