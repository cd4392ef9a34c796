from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import NEVER_REUSE_IDS, Base, Id


class PrivateWorkspace(Base):
    """Its id names the folder. The user's would not do: SQLite gives a deleted user's id to the next one."""

    __tablename__ = "private_workspace"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    user_id: Mapped[int] = mapped_column(ForeignKey("ab_user.id", ondelete="CASCADE"), unique=True)
