"""The times of a schedule, and backfills of them."""

import math
import time
from collections.abc import Sequence
from datetime import date, datetime
from typing import Self

from cubeyard.client.errors import WaitTimeoutError
from cubeyard.client.records import Field, Instant, Project, Record
from cubeyard.client.run import Run
from cubeyard.client.transport import Json, path_of

Moment = date | str
"""A date, a datetime or ISO 8601. Without a zone it is in the schedule's."""
_SLOWEST_POLL_SECONDS = 2


def moment_text(moment: Moment | None) -> str | None:
    return moment.isoformat() if isinstance(moment, date) else moment


class _OfSchedule(Record):
    id = Field[int]()
    _kind: str

    def __init__(self, project: Project, view: Json, schedule_route: str) -> None:
        super().__init__(project, view)
        self._schedule_route = schedule_route

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route())
        return self

    def _route(self, *parts: str) -> str:
        return self._schedule_route + path_of(self._kind, self.id, *parts)


class Slot(_OfSchedule):
    _kind = "slots"
    at = Instant[datetime]()
    state = Field[str]()
    """`waiting`, `running`, `succeeded`, `failed`, `skipped` or `ignored`."""
    reason = Field[str]()
    cause = Field[str]()

    @property
    def run(self) -> Run | None:
        """The one that it followed when it was last read."""
        run = self._view["run"]
        return Run(self._project, self._connection.get(path_of("runs", run["id"]))) if run else None

    def __repr__(self) -> str:
        return f"Slot(at={self.at.isoformat()!r}, state={self.state!r})"

    @classmethod
    def _listing(cls, project: Project, schedule_route: str, **query: object) -> Sequence[Self]:
        return project.listing(lambda _, view: cls(project, view, schedule_route), f"{schedule_route}/slots", **query)


class Backfill(_OfSchedule):
    _kind = "backfills"
    start = Instant[datetime]()
    end = Instant[datetime]()
    state = Field[str]()
    """`running`, `cancelling`, `cancelled`, `succeeded` or `failed`."""
    total = Field[int]()
    counts = Field[dict[str, int]]()
    """Its slots by state."""
    finished_at = Instant[datetime | None]()

    def wait(self, timeout: float | None = None) -> Self:
        """Wait for its end, however it ends."""
        until, pause = math.inf if timeout is None else time.monotonic() + timeout, 0.05
        while self._look(self._route(), until).finished_at is None:
            if (left := until - time.monotonic()) <= 0:
                raise WaitTimeoutError(f"Backfill {self.id} is still {self.state} after {timeout:g} s.")
            time.sleep(min(pause := pause * 1.5, _SLOWEST_POLL_SECONDS, left))
        return self

    def cancel(self, *, stop_runs: bool = True) -> Self:
        self._view = self._connection.send("POST", self._route("cancel"), json={"stop_runs": stop_runs})
        return self

    def slots(self) -> Sequence[Slot]:
        """Oldest first."""
        return Slot._listing(self._project, self._schedule_route, backfill=self.id, order="oldest_first")

    def __repr__(self) -> str:
        return f"Backfill(id={self.id}, state={self.state!r}, total={self.total})"
