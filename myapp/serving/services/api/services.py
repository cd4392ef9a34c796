from typing import Annotated

from pydantic import Field
from sqlalchemy import or_, select
from sqlalchemy.orm import joinedload

from myapp.projects.access import require_project
from myapp.rest import Call, Page, PageQuery, Router, paginate
from myapp.rest.fields import Text
from myapp.serving.models import LIVE, Revision, Service
from myapp.serving.registry.models import ModelVersion, RegisteredModel
from myapp.serving.services import deploying, keeping, steering
from myapp.serving.services.finding import require_locked, require_service, services_in
from myapp.serving.services.inputs import NewService, NewServiceKey, Rollback, ServiceChange
from myapp.serving.services.keys import FIRST_KEY, create_key
from myapp.serving.services.showing import Showing, view_of
from myapp.serving.services.views import CreatedService, ServiceSummary, ServiceView

router = Router("Services")


class ServicesQuery(PageQuery):
    search: Text = ""
    """A part of the name or the description."""
    model: Text | None = None
    """Only those with a live revision of the model of this name."""
    version: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    """And of this version of it."""


@router.get("/projects/{project}/services")
def list_services(call: Call, project: str, query: ServicesQuery) -> Page[ServiceSummary]:
    """A project's services, newest first."""
    found = services_in(require_project(call.session, call.actor, project)).options(joinedload(Service.creator))
    if query.search:
        columns = (Service.name, Service.description)
        found = found.where(or_(*(each.icontains(query.search, autoescape=True) for each in columns)))
    if query.model is not None:
        using = select(Revision.service_id).join(ModelVersion).join(RegisteredModel)
        using = using.where(Revision.phase.in_(LIVE), RegisteredModel.name == query.model)
        found = found.where(
            Service.id.in_(using.where(ModelVersion.number == query.version) if query.version else using)
        )
    page = paginate(call.session, found, query, Service.id, lambda each: each, newest_first=True)
    showing = Showing(call.session, page.items)
    items = [showing.summary(call.installation.settings, each) for each in page.items if showing.has(each)]
    return Page[ServiceSummary](items=items, next_cursor=page.next_cursor)


@router.post("/projects/{project}/services", status=201)
def create_service(call: Call, project: str, body: NewService) -> CreatedService:
    """Make a service and roll out its first revision. A name and a model are enough."""
    session, actor, cipher = call.session, call.actor, call.installation.cipher
    found, key = require_project(session, actor, project, "developer"), None
    if body.exist_ok:
        revision = deploying.deploy(session, cipher, actor, found, body.name, body)
    else:
        created = keeping.create_service(session, actor, found, body.name, body)
        revision = deploying.deploy_to(session, cipher, actor, created, body)
    if revision.number == 1 and revision.service.needs_key:
        _, key = create_key(session, actor, revision.service, NewServiceKey(name=FIRST_KEY))
    return CreatedService(**dict(_view(call, revision.service)), key=key)


@router.get("/projects/{project}/services/{service}")
def read_service(call: Call, project: str, service: str) -> ServiceView:
    """Its state with the cause, its live revisions with their shares of traffic, and its settings."""
    return _view(call, require_service(call.session, call.actor, project, service))


@router.patch("/projects/{project}/services/{service}")
def change_service(call: Call, project: str, service: str, body: ServiceChange) -> ServiceView:
    """Change the fields that are given, also inside `scaling` and `limits`. It needs no rollout."""
    found = require_locked(call.session, call.actor, project, service)
    keeping.change_service(call.session, call.actor, found, body)
    return _view(call, found)


@router.delete("/projects/{project}/services/{service}")
def delete_service(call: Call, project: str, service: str) -> None:
    """Delete it with its keys and history. Requests that are under way may finish. The models stay."""
    keeping.delete_service(call.session, call.actor, require_locked(call.session, call.actor, project, service))


@router.post("/projects/{project}/services/{service}/rollback")
def roll_service_back(call: Call, project: str, service: str, body: Rollback) -> ServiceView:
    """Withdraw a rollout and the canaries. With none, or with `to`, deploy an earlier revision again."""
    found = require_locked(call.session, call.actor, project, service)
    steering.roll_back(call.session, call.installation.cipher, call.actor, found, body.to)
    return _view(call, found)


@router.post("/projects/{project}/services/{service}/restart")
def restart_service(call: Call, project: str, service: str) -> ServiceView:
    """Replace its replicas by a rolling update to the same spec."""
    found = require_locked(call.session, call.actor, project, service)
    steering.restart(call.session, call.installation.cipher, call.actor, found)
    return _view(call, found)


@router.post("/projects/{project}/services/{service}/stop")
def stop_service(call: Call, project: str, service: str) -> ServiceView:
    """End its replicas and refuse requests. It keeps its revisions and keys."""
    found = require_locked(call.session, call.actor, project, service)
    keeping.stop_service(call.session, call.actor, found)
    return _view(call, found)


@router.post("/projects/{project}/services/{service}/start")
def start_service(call: Call, project: str, service: str) -> ServiceView:
    """Start one that was stopped."""
    found = require_locked(call.session, call.actor, project, service)
    keeping.start_service(call.session, call.actor, found)
    return _view(call, found)


def _view(call: Call, service: Service) -> ServiceView:
    return view_of(call.session, call.installation.settings, service)
