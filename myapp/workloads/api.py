"""The routes that workloads of all kinds share. Each kind's subject has the route that makes one."""

from functools import partial

from pydantic import Field
from sqlalchemy import select

from myapp.clusters.access import granted_clusters, granted_groups
from myapp.clusters.models import LOCAL, Cluster, ResourceGroup
from myapp.projects.access import require_project
from myapp.rest import Call, EventStream, Input, Page, PageQuery, Router, View, paginate
from myapp.workloads import keeping, reaching
from myapp.workloads.finding import require_managed, require_own, workloads_in
from myapp.workloads.following import end_if_deleted, follow
from myapp.workloads.idling import check_idle_seconds
from myapp.workloads.kinds import Way, way_of
from myapp.workloads.models import AT_REST, Workload, WorkloadEvent
from myapp.workloads.setups import Setup
from myapp.workloads.targets import target_of
from myapp.workloads.views import WorkloadEventView, WorkloadView, view_of

router = Router("Workloads")


class WorkloadsQuery(PageQuery):
    kind: list[str] = Field(default=[], max_length=32)
    name: str | None = None
    everyone: bool = False
    """All members', for the project's owners and admins."""


class WorkloadChange(Setup):
    name: str | None = None


class Renewal(Input):
    seconds: int | None = Field(default=None, ge=1, le=30 * 86_400)
    """Keep it at least this long, even if it is idle."""


class WorkloadLog(View):
    text: str


class PlaceView(View):
    cluster: str
    group: str | None
    way: Way


class PlacesView(View):
    items: list[PlaceView]
    """The default comes first."""


@router.get("/projects/{project}/workloads")
def list_workloads(call: Call, project: str, query: WorkloadsQuery) -> Page[WorkloadView]:
    """The caller's notebooks, TensorBoards and shells, newest first."""
    found = workloads_in(call.session, call.actor, project, everyone=query.everyone)
    found = found.where(Workload.kind.in_(query.kind)) if query.kind else found
    found = found if query.name is None else found.where(Workload.name == query.name)
    return paginate(call.session, found, query, Workload.id, lambda each: _view(call, each), newest_first=True)


@router.get("/projects/{project}/workload-places")
def list_workload_places(call: Call, project: str) -> PlacesView:
    """Where the project's workloads can run."""
    found, settings = require_project(call.session, call.actor, project), call.installation.settings
    local = call.session.scalars(granted_clusters(found).where(Cluster.kind == LOCAL))
    groups = call.session.scalars(granted_groups(found).order_by(ResourceGroup.id))
    places = [*((each, None) for each in local), *((each.cluster, each.name) for each in groups)]
    return PlacesView(items=[PlaceView(cluster=c.name, group=group, way=way_of(settings, c)) for c, group in places])


@router.get("/workloads/{workload}")
def read_workload(call: Call, workload: str) -> WorkloadView:
    """One workload, with the cause of its wait, failure or stop."""
    return _view(call, require_managed(call.session, call.actor, workload))


@router.patch("/workloads/{workload}")
def change_workload(call: Call, workload: str, body: WorkloadChange) -> WorkloadView:
    """Change the fields that are given. All but `name` and `idle_seconds` need it to be stopped."""
    found = require_own(call.session, call.actor, workload)
    if "idle_seconds" in body.model_fields_set:
        check_idle_seconds(call.installation.settings, body.idle_seconds)
    keeping.change_workload(call.session, call.actor, found, body.name, body)
    return _view(call, found)


@router.delete("/workloads/{workload}")
def delete_workload(call: Call, workload: str) -> None:
    """Stop and delete it. The workspaces stay as they are."""
    keeping.delete_workload(call.session, call.actor, require_managed(call.session, call.actor, workload))


@router.post("/workloads/{workload}/start")
def start_workload(call: Call, workload: str) -> WorkloadView:
    """Start it, unless it is up or on its way there."""
    found = require_own(call.session, call.actor, workload)
    keeping.start_workload(call.session, call.actor, found)
    return _view(call, found)


@router.post("/workloads/{workload}/stop")
def stop_workload(call: Call, workload: str) -> WorkloadView:
    """End its processes and free its resources."""
    found = require_managed(call.session, call.actor, workload)
    keeping.stop_workload(call.session, call.actor, found)
    return _view(call, found)


@router.post("/workloads/{workload}/restart")
def restart_workload(call: Call, workload: str) -> WorkloadView:
    """Stop it if it is up, and start it anew."""
    found = require_own(call.session, call.actor, workload)
    keeping.restart_workload(call.session, call.actor, found)
    return _view(call, found)


@router.post("/workloads/{workload}/renew")
def renew_workload(call: Call, workload: str, body: Renewal) -> WorkloadView:
    """Let its idle time begin anew."""
    found = require_own(call.session, call.actor, workload)
    keeping.renew_workload(call.session, call.actor, found, body.seconds)
    return _view(call, found)


@router.get("/workloads/{workload}/events")
def list_workload_events(call: Call, workload: str, query: PageQuery) -> Page[WorkloadEventView]:
    """The timeline of its last 20 starts, oldest first."""
    lines = select(WorkloadEvent).filter_by(workload_id=require_own(call.session, call.actor, workload).id)
    return paginate(call.session, lines, query, WorkloadEvent.id, WorkloadEventView.model_validate)


@router.get("/workloads/{workload}/log")
def read_workload_log(call: Call, workload: str) -> WorkloadLog:
    """The last 64 KiB of what its latest start printed."""
    found = require_own(call.session, call.actor, workload)
    if found.phase in (*AT_REST, "Pending"):
        return WorkloadLog(text=found.log_tail or "")
    target = target_of(call.session, call.installation.cipher, found)
    return WorkloadLog(text=reaching.read_log(call.installation, target))


@router.get("/workloads/{workload}/stream", headers=("Last-Event-ID",))
def stream_workload(call: Call, workload: str) -> EventStream:
    """`workload` at once and at each change, `event` for each line of the timeline, and `end` when it is deleted."""
    found, after = require_managed(call.session, call.actor, workload), call.last_event_id()
    last_word = partial(end_if_deleted, call.installation, found.id)
    return EventStream(follow(call.installation, call.actor, found.id, after), last_word)


def _view(call: Call, workload: Workload) -> WorkloadView:
    return view_of(call.installation, call.actor, workload)
