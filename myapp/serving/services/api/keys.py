from sqlalchemy import select
from sqlalchemy.orm import joinedload

from myapp.rest import Call, Page, PageQuery, Router, paginate
from myapp.serving.models import ServiceKey
from myapp.serving.services.finding import require_locked, require_service
from myapp.serving.services.inputs import NewServiceKey
from myapp.serving.services.keys import create_key, revoke_key
from myapp.serving.services.showing import key_view
from myapp.serving.services.views import CreatedServiceKey, ServiceKeyView

router = Router("Services")


@router.get("/projects/{project}/services/{service}/keys")
def list_service_keys(call: Call, project: str, service: str, query: PageQuery) -> Page[ServiceKeyView]:
    """Its API keys, oldest first, without their secrets."""
    found = require_service(call.session, call.actor, project, service)
    keys = select(ServiceKey).filter_by(service_id=found.id).options(joinedload(ServiceKey.creator))
    return paginate(call.session, keys, query, ServiceKey.id, key_view)


@router.post("/projects/{project}/services/{service}/keys", status=201)
def create_service_key(call: Call, project: str, service: str, body: NewServiceKey) -> CreatedServiceKey:
    """Make an API key. Only this answer holds it."""
    key, secret = create_key(call.session, call.actor, require_locked(call.session, call.actor, project, service), body)
    return CreatedServiceKey(**dict(key_view(key)), key=secret)


@router.delete("/projects/{project}/services/{service}/keys/{key}")
def revoke_service_key(call: Call, project: str, service: str, key: str) -> None:
    """Revoke the key of this name, at once."""
    revoke_key(call.session, call.actor, require_locked(call.session, call.actor, project, service), key)
