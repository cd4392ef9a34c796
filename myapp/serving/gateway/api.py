"""The route for the playground's tickets."""

from datetime import datetime

from myapp.audit.recording import record_change
from myapp.database import utc_now
from myapp.rest import Call, Router, View
from myapp.serving.gateway.tickets import LIFETIME, ticket_for
from myapp.serving.services.finding import require_service

router = Router("Services")


class TicketView(View):
    key: str
    """Sent as `Authorization: Bearer KEY`. With it, the header `x-cubeyard-revision` picks a revision by its number."""
    expires_at: datetime


@router.post("/projects/{project}/services/{service}/tickets", status=201)
def create_ticket(call: Call, project: str, service: str) -> TicketView:
    """A key that opens the service for five minutes, to try it."""
    found = require_service(call.session, call.actor, project, service, "developer")
    expires_at = (utc_now() + LIFETIME).replace(microsecond=0)
    record_change(call.session, call.actor, "service.try", service, found.project_id)
    key = ticket_for(call.installation.cipher, found.uid, int(expires_at.timestamp()))
    return TicketView(key=key, expires_at=expires_at)
