"""Prints a service's timeline until a rollout, a start or a stop is over."""

import time
from collections.abc import Callable

from myapp.cli.addresses import server_address
from myapp.cli.calling import PAGE, Routes, items_of
from myapp.cli.runs.text import print_json, print_lines, remark
from myapp.cli.workloads.awaiting import lines_of, require_leader
from myapp.serving.services.api.observing import ReplicasQuery, ServiceEventsQuery, list_replicas, list_service_events
from myapp.serving.services.api.revisions import read_revision
from myapp.serving.services.api.services import read_service
from myapp.serving.services.views import ServiceEventView, ServiceSummary, ServiceView

_POLL_SECONDS = 0.2


def timeline_of(opened: Routes, project: str, name: str, **filters: int | None) -> list[ServiceEventView]:
    query = ServiceEventsQuery.model_validate({"limit": PAGE, **filters})
    return list(
        items_of(lambda at: opened.call(list_service_events, project, name, query.model_copy(update={"cursor": at})))
    )


def whole_address(opened: Routes, view: ServiceSummary) -> str:
    """The server gives only a path if no public address is set."""
    return server_address(opened) + view.address if view.address.startswith("/") else view.address


class Follower:
    """Made before the change, so that it prints all that follows from it and nothing older."""

    def __init__(self, opened: Routes, project: str, name: str, *, is_new: bool = False) -> None:
        self._opened, self._project, self._name = opened, project, name
        self._seen = 0 if is_new else max((each.id for each in timeline_of(opened, project, name)), default=0)

    def catch_up(self) -> ServiceView:
        view = self._opened.call(read_service, self._project, self._name)
        for event in timeline_of(self._opened, self._project, self._name, after=self._seen):
            remark(*lines_of(event))
            self._seen = event.id
        return view

    def until_rolled_out(self, number: int) -> bool:
        """Whether it succeeded. For a stopped service there is nothing to wait for."""

        def outcome() -> str:
            return self._opened.call(read_revision, self._project, self._name, number).outcome

        self._until(lambda view: view.is_stopped or outcome() != "Pending", f"Revision {number} will be rolled out")
        return outcome() in ("Succeeded", "Pending")

    def until_settled(self) -> bool:
        view = self._until(lambda view: view.state not in ("RollingOut", "Waiting"), f"{self._name} will start")
        return view.state not in ("Failed", "Degraded")

    def until_down(self) -> None:
        query = ReplicasQuery(ended=False, limit=1)
        self._until(
            lambda _: not self._opened.call(list_replicas, self._project, self._name, query).items, "It will stop"
        )

    def conclude(self, *, as_json: bool, is_well: bool = True, key: str | None = None) -> None:
        """Standard output gets the address. Exits with 1 unless all is well."""
        view = self.catch_up()
        address = whole_address(self._opened, view)
        if not is_well and view.failed_rollout:
            remark(view.failed_rollout.message)
        else:
            remark(f"{view.name} is {view.state}.")
        if as_json:
            print_json(view.model_dump(mode="json") | {"address": address} | ({"key": key} if key else {}))
        elif is_well and not view.is_stopped:
            print_lines([address])
        if not is_well:
            raise SystemExit(1)

    def _until(self, is_over: Callable[[ServiceView], bool], what: str) -> ServiceView:
        while not is_over(view := self.catch_up()):
            require_leader(self._opened, what)
            time.sleep(_POLL_SECONDS)
        return view
