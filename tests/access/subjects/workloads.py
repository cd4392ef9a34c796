from myapp.accounts.actors import Actor
from myapp.database import utc_now
from myapp.projects.models import Project
from myapp.workloads.keeping import create_workload
from myapp.workloads.setups import Setup
from myapp.workloads.timeline import tell
from tests.access.world import PRIVATE
from tests.access.writing import ITS_HOLDER, OWNER, VIEWER, below, may, readable

_STOPPED = {"workload": "{stopped_workload}"}
_OF_ONE = {
    "GET ": may(OWNER),
    "GET /stream": may(OWNER, at=_STOPPED, extensions={"hang_up_after": b"event: workload"}),
    **readable("", ITS_HOLDER, "/events", "/log", at=_STOPPED),
    "PATCH ": may(ITS_HOLDER, json={"name": "renamed"}),
    "DELETE ": may(OWNER),
    "POST /start": may(ITS_HOLDER, at=_STOPPED),
    "POST /stop": may(OWNER),
    "POST /restart": may(ITS_HOLDER),
    "POST /renew": may(ITS_HOLDER),
}
RECIPES = {
    **readable("/api/v1/projects/{project}", VIEWER, "/workloads", "/workload-places"),
    **below("/api/v1/workloads/{workload}", _OF_ONE),
}


def furnish(world):
    """Both are the owner's. Nothing leads, so the first stays Pending."""
    owner = Actor(world.ids["owner"], "owner", is_admin=False)
    with world.installation.database.write() as session:
        project = session.get_one(Project, world.project_id)
        for name in ("workload", "stopped_workload"):
            options, start = {"folder": PRIVATE}, name == "workload"
            made = create_workload(session, owner, project, "jupyterlab", name, Setup(), options, start=start)
            world.names[name] = made.uid
        made.phase, made.cause, made.log_tail, made.stopped_at = "Failed", PRIVATE, PRIVATE, utc_now()
        tell(session, made, "ended", PRIVATE)
