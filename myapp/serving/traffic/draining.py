"""When a replica that is to go can be stopped without losing a request."""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.serving.models import Replica
from myapp.serving.traffic.models import GatewayReport

REPORT_EVERY = timedelta(seconds=5)
"""A gateway reports before its first request, at each change, and this often."""
SILENT_AFTER = 3 * REPORT_EVERY


def is_drained(session: Session, replica: Replica, now: datetime) -> bool:
    assert replica.draining_at
    if now - replica.draining_at >= timedelta(seconds=replica.revision.spec["drain_seconds"]):
        return True
    reports = session.scalars(select(GatewayReport.drained).where(GatewayReport.at > now - SILENT_AFTER))
    return all(replica.id in drained for drained in reports)
