"""The real web server with a few routes more, for test_streams.py. Prints its address."""

from contextlib import aclosing

from sqlalchemy import select

from myapp.accounts import api
from myapp.cli.up import set_admin_password
from myapp.home import open_home
from myapp.projects.access import require_project
from myapp.projects.models import Project
from myapp.rest import Call, Event, EventStream, read_in_thread, wake_ups
from myapp.settings import load_settings
from myapp.supervisor.ports import address_of, listen_on
from myapp.web.serving import serve


@api.router.get("/projects/{project}/follow")
def follow(call: Call, project: str) -> EventStream:
    """Every project's name as it is made, up to one called `last`."""
    require_project(call.session, call.actor, project)

    async def events():
        seen = int(call.headers.get("last-event-id", 0))
        async with aclosing(wake_ups(call.installation.wake, "projects", at_least=3600)) as changes:
            async for _ in changes:
                query = select(Project).where(Project.id > seen).order_by(Project.id)
                for row in await read_in_thread(call.installation.database, lambda s, q=query: s.scalars(q).all()):
                    yield Event("project", {"name": row.name}, seen := row.id)
                    if row.name == "last":
                        return

    return EventStream(events())


@api.router.post("/fail")
def fail(call: Call) -> None:
    """Write, then fail."""
    call.session.add(Project(name="half done"))
    call.session.flush()
    raise RuntimeError("an inner detail")


if __name__ == "__main__":
    installation = open_home(load_settings())
    set_admin_password(installation)
    listener = listen_on("127.0.0.1", 0)
    print(address_of(listener), flush=True)
    serve(installation, listener)
