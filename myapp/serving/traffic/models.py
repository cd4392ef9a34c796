from datetime import datetime

from sqlalchemy import Double, ForeignKey, Index, Integer, String
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, Id, JsonText

LATENCY_BOUNDS_MS = tuple(round(0.125 * 2 ** (step / 2), 3) for step in range(41))
"""Stored data: the upper ends of the buckets, from 125 µs to 131 s. The last also takes whatever is slower."""


class TrafficSample(Base):
    """One gateway's count of one second with traffic, until older ones are merged. Rows of the same time add up."""

    __tablename__ = "traffic_sample"
    __table_args__ = (Index(None, "revision_id", "at"), Index(None, "seconds", "at"))

    id: Mapped[Id]
    revision_id: Mapped[int] = mapped_column(ForeignKey("service_revision.id", ondelete="CASCADE"))
    at: Mapped[datetime]
    """The beginning."""
    seconds: Mapped[int] = mapped_column(Integer, default=1)
    requests: Mapped[int] = mapped_column(default=0)
    """Those that ended. The next three are among them."""
    errors: Mapped[int] = mapped_column(default=0)
    """It answered 5xx or not at all, even if another revision then answered in its place."""
    refused: Mapped[int] = mapped_column(default=0)
    """It answered 4xx."""
    shed: Mapped[int] = mapped_column(default=0)
    """Turned away by a rate limit or as overload."""
    busy_seconds: Mapped[float] = mapped_column(Double, default=0)
    """Spent in this span by requests that were under way or waiting, ended or not."""
    latencies: Mapped[dict[str, int]] = mapped_column(JsonText, default=dict)
    """Counts by the bucket's index."""


class GatewayReport(Base):
    """A gateway that may be sending requests."""

    __tablename__ = "gateway_report"

    gateway: Mapped[str] = mapped_column(String(64), primary_key=True)
    at: Mapped[datetime]
    drained: Mapped[list[int]] = mapped_column(JsonText, default=list)
    """The replicas that it knows to be draining, and at which it has nothing under way."""
    demands: Mapped[dict[str, float]] = mapped_column(JsonText, default=dict)
    """The requests a second that lately came to it under each rate limit, so that the gateways can share them out."""
