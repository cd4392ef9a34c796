from datetime import datetime

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, utc_now
from myapp.names import NAME_LENGTH

LOCAL_CLUSTER = "local"


class Cluster(Base):
    __tablename__ = "cluster"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH), unique=True)
    kind: Mapped[str] = mapped_column(String(32))
    """Which backend executes its runs: `local` is this machine."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class ClusterGrant(Base):
    """The project may use the cluster."""

    __tablename__ = "cluster_grant"

    cluster_id: Mapped[int] = mapped_column(ForeignKey("cluster.id", ondelete="CASCADE"), primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id", ondelete="CASCADE"), primary_key=True, index=True)
