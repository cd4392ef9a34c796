"""The routes that follow saves and builds."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.errors import InvalidInputError
from myapp.home import Installation
from myapp.images import builds
from myapp.images.models import UNDER_WAY, Build, BuildLog
from myapp.images.views import BuildLogText, BuildView, build_view
from myapp.projects.access import require_project
from myapp.rest import Call, Event, EventStream, Page, PageQuery, Router, paginate, read_in_thread, wake_ups
from myapp.rest.fields import Text
from myapp.runs.api.content import PlainText
from myapp.workloads.models import Workload

router = Router("Images")
_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'"}


class BuildQuery(PageQuery):
    workload: Text | None = None
    """Only the saves of this shell."""


@router.get("/projects/{project}/image-builds")
def list_builds(call: Call, project: str, query: BuildQuery) -> Page[BuildView]:
    """The project's saves and builds, newest first."""
    listed = select(Build).filter_by(project_id=require_project(call.session, call.actor, project).id)
    if query.workload is not None:
        listed = listed.where(Build.workload_id.in_(select(Workload.id).filter_by(uid=query.workload)))
    return paginate(call.session, listed, query, Build.id, build_view, newest_first=True)


@router.get("/image-builds/{build}")
def get_build(call: Call, build: int) -> BuildView:
    """One save or build."""
    return build_view(builds.require_build(call.session, call.actor, build))


@router.post("/image-builds/{build}/cancel")
def cancel_build(call: Call, build: int) -> BuildView:
    """End it without an image. A shell stays as it is. For its author and the project's owners."""
    return build_view(builds.cancel_build(call.session, call.actor, build))


@router.get("/image-builds/{build}/log")
def read_build_log(call: Call, build: int) -> PlainText:
    """Its log so far, with secrets masked."""
    found = builds.require_build(call.session, call.actor, build)
    return PlainText(["".join(piece.text for piece in _pieces(call.session, found.id, 0))], headers=_INERT)


@router.get("/image-builds/{build}/stream", headers=("Last-Event-ID",), event_data=BuildLogText)
def stream_build(call: Call, build: int) -> EventStream:
    """`log` events with its log, and `build` events with the build whenever it changes.

    The last event is the `build` that has ended. With `Last-Event-ID`, the log goes on after that event.
    """
    found = builds.require_build(call.session, call.actor, build)
    cursor = call.headers.get("last-event-id", "")
    if not re.fullmatch("[0-9]{0,18}", cursor):
        raise InvalidInputError("Last-Event-ID is not an id from this stream. Leave it out to start again.")
    return EventStream(_news(call.installation, found.id, int(cursor or 0)))


def _pieces(session: Session, build_id: int, after: int) -> Sequence[BuildLog]:
    later = select(BuildLog).where(BuildLog.build_id == build_id, BuildLog.id > after)
    return session.scalars(later.order_by(BuildLog.id)).all()


async def _news(installation: Installation, build_id: int, after: int) -> AsyncGenerator[Event | str, None]:
    def read(session: Session) -> tuple[BuildView | None, Sequence[BuildLog]]:
        build = session.get(Build, build_id)  # first, so that the log of one that has ended is whole
        return build_view(build) if build else None, _pieces(session, build_id, after)

    shown = None
    async with aclosing(wake_ups(installation.wake, builds.NEWS)) as changes:
        async for _ in changes:
            view, pieces = await read_in_thread(installation.database, read)
            for piece in pieces:
                yield Event("log", BuildLogText(text=piece.text), after := piece.id)
            if view is not None and view != shown:
                yield Event("build", shown := view)
            if view is None or view.phase not in UNDER_WAY:
                return
