from datetime import datetime

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, utc_now


class HostTicket(Base):
    """Takes a browser's session from the platform's host to a workload's own, once."""

    __tablename__ = "host_ticket"

    digest: Mapped[str] = mapped_column(String(64), primary_key=True)
    """Of the ticket and the workload's id."""
    session_key: Mapped[str] = mapped_column(ForeignKey("browser_session.id", ondelete="CASCADE"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
