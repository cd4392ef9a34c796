from sqlalchemy import select

from myapp.database import utc_now
from myapp.serving.models import Replica, Revision
from myapp.serving.timeline import tell
from tests.access.world import CONTENT, PROJECT
from tests.access.writing import DEVELOPER, VIEWER, below, may, readable

_SERVICES = "/api/v1/projects/{project}/services"
_CANARY, _PLAIN = {"number": 2}, {"command": ["serve", CONTENT]}
_OF_ONE = {
    **readable("", VIEWER, "", "/revisions", "/events", "/replicas", "/replicas/{replica}/log", "/keys"),
    "GET /stream": may(VIEWER, extensions={"hang_up_after": b"event: service"}),
    "PATCH ": may(DEVELOPER, json={"needs_key": False}),
    "DELETE ": may(DEVELOPER),
    "POST /rollback": may(DEVELOPER),
    "POST /restart": may(DEVELOPER),
    "POST /stop": may(DEVELOPER),
    "POST /start": may(DEVELOPER, at={"service": "stopped"}),
    "POST /revisions": may(DEVELOPER, json=_PLAIN),
    "GET /revisions/{number}": may(VIEWER, at=_CANARY),
    "PATCH /revisions/{number}": may(DEVELOPER, at=_CANARY, json={"percent": 50}),
    "DELETE /revisions/{number}": may(DEVELOPER, at=_CANARY),
    "POST /revisions/{number}/promote": may(DEVELOPER, at=_CANARY),
    "POST /keys": may(DEVELOPER, json={"name": "new"}),
    "DELETE /keys/{key}": may(DEVELOPER, at={"key": "default"}),
}
RECIPES = {
    **below(_SERVICES, {"GET ": may(VIEWER), "POST ": may(DEVELOPER, json={"name": "new", **_PLAIN})}),
    **below(f"{_SERVICES}/{{service}}", _OF_ONE),
}


def furnish(world):
    """One has a stable revision and a canary, and the other is stopped. Nothing leads, so no replica starts."""
    services = f"/projects/{PROJECT}/services"
    key = world.do("owner", "POST", services, json={"name": "scoring", "description": CONTENT, **_PLAIN})["key"]
    with world.installation.database.write() as session:
        first = session.scalars(select(Revision).order_by(Revision.id.desc())).first()
        first.role, first.phase = "stable", "Serving"
        ended = Replica(revision=first, name="one", life="one", phase="Failed", log_tail=CONTENT, ended_at=utc_now())
        session.add(ended)
        tell(session, first, "replica", CONTENT)
    world.do("owner", "POST", f"{services}/scoring/revisions", json={"rollout": {"mode": "canary"}})
    world.do("owner", "POST", services, json={"name": "stopped", **_PLAIN})
    world.do("owner", "POST", f"{services}/stopped/stop")
    world.names |= {"service": "scoring", "replica": ended.id}
    world.hidden[key] = ()
