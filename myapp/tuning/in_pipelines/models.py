from sqlalchemy import BigInteger, ForeignKey, Integer
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base


class AttendedTask(Base):
    """A task that has a study or may get one. It is noted with its node, and removed when nothing is left to do."""

    __tablename__ = "attended_task"

    run_id: Mapped[int] = mapped_column(ForeignKey("run.id", ondelete="CASCADE"), primary_key=True)
    node_number: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    study_id: Mapped[int | None] = mapped_column(BigInteger)
    """No foreign key, so that a study which was deleted is not taken for one that is yet to be made."""
    log_offset: Mapped[int] = mapped_column(BigInteger, default=0)
    """Up to where its `::trial::` lines are stored."""
