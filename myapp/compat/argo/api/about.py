"""Routes about the server and its user, the links that Hera makes to Argo's pages, and what has no meaning here."""

import platform
from collections.abc import Callable
from importlib.metadata import version
from urllib.parse import quote

from starlette.responses import RedirectResponse

from myapp.accounts.models import NO_MAIL_DOMAIN, User
from myapp.compat.argo.crons.finding import require_cron
from myapp.compat.argo.dialect import ARGO, ARGO_VERSION, V1, Json
from myapp.compat.argo.finding import require_workflow
from myapp.errors import UnsupportedError
from myapp.rest import Call, Router

router = Router("Argo", ARGO)
_NO_EVENTS = "Argo's events and sensors are not supported. Submit the template, or use a CronWorkflow."
_UNSUPPORTED = {
    "sync": "Limits of semaphores are not kept through this API. Put them in a ConfigMap, with `cubeyard apply`.",
    "stream": "Kubernetes' Events are not passed on. The run's timeline has what matters of them: `cubeyard timeline`.",
    **dict.fromkeys(("events", "event-sources", "sensors", "workflow-event-bindings"), _NO_EVENTS),
}


@router.get(V1 + "/info")
def get_info(call: Call) -> Json:
    return {"links": [], "modals": {}}


@router.get(V1 + "/version")
def get_version(call: Call) -> Json:
    """Clients require every field, also those that describe a build of Go."""
    return {
        "version": f"{ARGO_VERSION}+cubeyard.{version('cubeyard')}",
        "gitTag": ARGO_VERSION,
        "platform": f"{platform.system()}/{platform.machine()}".lower(),
        **dict.fromkeys(("buildDate", "compiler", "gitCommit", "gitTreeState", "goVersion"), ""),
    }


@router.get(V1 + "/userinfo")
def get_user_info(call: Call) -> Json:
    email = call.session.get_one(User, call.actor.id).email
    known = {} if email.endswith(NO_MAIL_DOMAIN) else {"email": email}
    return {"issuer": "cubeyard", "subject": call.actor.username, "name": call.actor.username, **known}


@router.get("/workflows/{project}/{name}")
def open_workflow(call: Call, project: str, name: str) -> RedirectResponse:
    return _page(project, f"runs/{require_workflow(call.session, call.actor, project, name).uid}")


@router.get("/cron-workflows/{project}/{name}")
def open_cron_workflow(call: Call, project: str, name: str) -> RedirectResponse:
    return _page(project, f"schedules/{require_cron(call.session, call.actor, project, name).schedule.id}")


def _page(project: str, page: str) -> RedirectResponse:
    return RedirectResponse(f"/projects/{quote(project, safe='')}/{page}", 302)


def _refusing(message: str) -> Callable[[Call, str], None]:
    def refuse(call: Call, rest: str) -> None:
        raise UnsupportedError(message)

    return refuse


for _service, _message in _UNSUPPORTED.items():
    for _method in (router.get, router.post, router.put, router.delete):
        _method(f"{V1}/{_service}/{{rest:path}}")(_refusing(_message))
