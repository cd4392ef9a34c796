"""Follows a workload's timeline until it is up, or down."""

import time
from datetime import datetime
from typing import Protocol

from myapp.cli.calling import PAGE, AtHome, Routes, items_of
from myapp.cli.runs.text import local_time, remark
from myapp.errors import ConflictError
from myapp.leases.status import watch_is_running
from myapp.rest import PageQuery
from myapp.workloads import api
from myapp.workloads.models import AT_REST
from myapp.workloads.views import WorkloadEventView, WorkloadView

_POLL_SECONDS = 0.15


def wait_until_running(opened: Routes, view: WorkloadView) -> WorkloadView:
    """Exits with 1 if it comes to rest instead."""
    require_leader(opened, f"{view.name} will start")
    seen = 0
    while True:
        view = opened.call(api.read_workload, view.id)
        for event in timeline_of(opened, view):
            if event.id > seen and event.start == view.start:
                remark(*lines_of(event))
                seen = event.id
        if view.phase == "Running":
            return view
        if view.phase in AT_REST:
            raise SystemExit(1)
        time.sleep(_POLL_SECONDS)


def wait_until_down(opened: Routes, view: WorkloadView) -> WorkloadView:
    if view.phase == "Stopping":
        require_leader(opened, f"{view.name} will stop")
    said: str | None = None
    while view.phase == "Stopping":
        if view.cause and view.cause != said:
            remark(said := view.cause, *filter(None, [view.next_step]))
        time.sleep(_POLL_SECONDS)
        view = opened.call(api.read_workload, view.id)
    return view


def timeline_of(opened: Routes, view: WorkloadView) -> list[WorkloadEventView]:
    return list(items_of(lambda at: opened.call(api.list_workload_events, view.id, PageQuery(limit=PAGE, cursor=at))))


class TimelineLine(Protocol):
    at: datetime
    message: str
    next_step: str | None


def lines_of(event: TimelineLine) -> list[str]:
    time_of_day = local_time(event.at)
    advice = [f"{'':{len(time_of_day)}}  {event.next_step}"] if event.next_step else []
    return [f"{time_of_day}  {event.message}", *advice]


def require_leader(opened: Routes, what: str) -> None:
    if isinstance(opened, AtHome) and not watch_is_running(opened.installation):
        raise ConflictError(f"No server runs on this home. {what} once `cubeyard up` does.")
