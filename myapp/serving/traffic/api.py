"""The route for a service's charts."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AwareDatetime, Field

from myapp.database import utc_now
from myapp.rest import Call, Input, Router
from myapp.serving.services.finding import require_service
from myapp.serving.traffic.merging import KEPT
from myapp.serving.traffic.reading import WRITTEN_AFTER
from myapp.serving.traffic.series import traffic_of
from myapp.serving.traffic.views import TrafficView

router = Router("Services")


class TrafficQuery(Input):
    seconds: int = Field(default=900, ge=10, le=int(KEPT.total_seconds()))
    """The span's length. Its beginning is moved back to that of a step."""
    until: Annotated[AwareDatetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC))] | None = None
    """By default, and at the latest, two seconds ago."""


@router.get("/projects/{project}/services/{service}/traffic")
def read_traffic(call: Call, project: str, service: str, query: TrafficQuery) -> TrafficView:
    """The rate, the errors and the latency of each revision, in about 180 steps at most."""
    found = require_service(call.session, call.actor, project, service)
    now = utc_now()
    return traffic_of(call.session, found, query.seconds, min(query.until or now, now - WRITTEN_AFTER), now)
