"""A service's changes and timeline as they happen."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.home import Installation
from myapp.rest import Event, read_in_thread, wake_ups
from myapp.serving.models import Service, ServiceEvent
from myapp.serving.services.showing import Showing
from myapp.serving.services.views import ServiceEventView, ServiceView
from myapp.serving.topics import NEWS

_END = Event("end", {})


def end_if_deleted(installation: Installation, service_id: int) -> Event | None:
    with installation.database.read() as session:
        return None if session.scalar(select(Service.name).filter_by(id=service_id)) else _END


async def follow(installation: Installation, service_id: int, after: int) -> AsyncGenerator[Event, None]:
    """Until it is deleted."""

    def read(session: Session) -> tuple[ServiceView, list[ServiceEventView]] | None:
        service = session.get(Service, service_id)
        if service is None or service.name is None or not (showing := Showing(session, [service])).has(service):
            return None
        view = showing.service(installation.settings, service)
        newer = select(ServiceEvent).where(ServiceEvent.service_id == service_id, ServiceEvent.id > after)
        return view, [
            ServiceEventView.model_validate(each) for each in session.scalars(newer.order_by(ServiceEvent.id))
        ]

    shown = None
    async with aclosing(wake_ups(installation.wake, NEWS, at_most=0.1)) as changes:
        async for _ in changes:
            if (news := await read_in_thread(installation.database, read)) is None:
                yield _END
                return
            view, lines = news
            for line in lines:
                yield Event("event", line, after := line.id)
            if view != shown:
                yield Event("service", shown := view)
