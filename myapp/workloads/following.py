"""A workload's changes and timeline as they happen."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.home import Installation
from myapp.rest import Event, read_in_thread, wake_ups
from myapp.workloads.finding import EXISTING
from myapp.workloads.models import Workload, WorkloadEvent
from myapp.workloads.timeline import NEWS
from myapp.workloads.views import WorkloadEventView, WorkloadView, view_of

_END = Event("end", {})


def end_if_deleted(installation: Installation, number: int) -> Event | None:
    with installation.database.read() as session:
        return None if session.scalar(EXISTING.where(Workload.id == number)) else _END


async def follow(installation: Installation, actor: Actor, number: int, after: int) -> AsyncGenerator[Event, None]:
    """Until it is deleted. Only its owner is sent the timeline."""

    def read(session: Session) -> tuple[WorkloadView, list[WorkloadEventView]] | None:
        if (workload := session.scalar(EXISTING.where(Workload.id == number))) is None:
            return None
        view = view_of(installation, actor, workload)
        newer = select(WorkloadEvent).filter_by(workload_id=number).where(WorkloadEvent.id > after)
        lines = session.scalars(newer.order_by(WorkloadEvent.id)).all() if view.is_mine else []
        return view, [WorkloadEventView.model_validate(each) for each in lines]

    shown = None
    async with aclosing(wake_ups(installation.wake, NEWS)) as changes:
        async for _ in changes:
            if (news := await read_in_thread(installation.database, read)) is None:
                yield _END
                return
            view, lines = news
            for line in lines:
                yield Event("event", line, after := line.id)
            if view != shown:
                yield Event("workload", shown := view)
