from functools import partial
from typing import Annotated

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import contains_eager

from myapp.rest import Call, EventStream, Page, PageQuery, Router, paginate
from myapp.serving.models import GONE, PRESENT, Replica, Revision, ServiceEvent
from myapp.serving.reaching import endpoint_of, read_log
from myapp.serving.services.finding import replicas_of, require_replica, require_service
from myapp.serving.services.following import end_if_deleted, follow
from myapp.serving.services.showing import replica_view
from myapp.serving.services.views import ReplicaLog, ReplicaView, ServiceEventView

router = Router("Services")
_Number = Annotated[int, Field(ge=1, lt=2**31)]


class ServiceEventsQuery(PageQuery):
    revision: _Number | None = None
    after: int = Field(default=0, ge=0, lt=2**63)
    """An event's id."""


class ReplicasQuery(PageQuery):
    revision: _Number | None = None
    ended: bool | None = None
    """Only those that have ended, or only the others."""


@router.get("/projects/{project}/services/{service}/events")
def list_service_events(call: Call, project: str, service: str, query: ServiceEventsQuery) -> Page[ServiceEventView]:
    """Its timeline, oldest first."""
    found = require_service(call.session, call.actor, project, service)
    lines = select(ServiceEvent).where(ServiceEvent.service_id == found.id, ServiceEvent.id > query.after)
    lines = lines.filter_by(revision=query.revision) if query.revision else lines
    return paginate(call.session, lines, query, ServiceEvent.id, ServiceEventView.model_validate)


@router.get("/projects/{project}/services/{service}/stream", headers=("Last-Event-ID",))
def stream_service(call: Call, project: str, service: str) -> EventStream:
    """`service` at once and at each change, `event` for each line of the timeline, and `end` when it is deleted."""
    found, after = require_service(call.session, call.actor, project, service), call.last_event_id()
    return EventStream(follow(call.installation, found.id, after), partial(end_if_deleted, call.installation, found.id))


@router.get("/projects/{project}/services/{service}/replicas")
def list_replicas(call: Call, project: str, service: str, query: ReplicasQuery) -> Page[ReplicaView]:
    """Its replicas with what they use, newest first. The last that ended are among them."""
    found = replicas_of(require_service(call.session, call.actor, project, service))
    found = found.where(Revision.number == query.revision) if query.revision else found
    if query.ended is not None:
        found = found.where(Replica.phase.in_(GONE) if query.ended else PRESENT)
    found = found.options(contains_eager(Replica.revision))
    return paginate(call.session, found, query, Replica.id, replica_view, newest_first=True)


@router.get("/projects/{project}/services/{service}/replicas/{replica}/log")
def read_replica_log(call: Call, project: str, service: str, replica: int) -> ReplicaLog:
    """The end of what it printed, also after it has ended."""
    found = require_replica(call.session, require_service(call.session, call.actor, project, service), replica)
    if found.phase in (*GONE, "Pending"):
        return ReplicaLog(text=found.log_tail or "")
    return ReplicaLog(text=read_log(call.installation, endpoint_of(found)))
