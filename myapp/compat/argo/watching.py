"""Tells of the runs that come to match a query, change, or cease to match."""

import math
import time
from collections.abc import Iterator
from contextlib import aclosing
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Select
from sqlalchemy.orm import Session

from cubeyard.workflow.models.kinds import API_VERSION
from myapp.compat.argo.dialect import Json
from myapp.compat.argo.inputs import MOST_ITEMS
from myapp.compat.argo.presenting import only_fields, workflow_of
from myapp.compat.argo.streaming import Batches
from myapp.home import Installation
from myapp.rest import read_in_thread, wake_ups
from myapp.runs.models import Run
from myapp.wake import CHANGES

_EVENTS_AT_ONCE = 20
_GATHERING_SECONDS = 0.25


class _Sent(NamedTuple):
    version: int
    metadata: Json


class Watch:
    """It sees the newest `MOST_ITEMS` that match. Changes that follow each other closely come as one."""

    def __init__(self, installation: Installation, runs: Select[Run], fields: str, seconds: int) -> None:
        self._installation, self._fields = installation, fields
        self._patience, self._end = min(seconds or 5, 5), time.monotonic() + (seconds or math.inf)
        self._versions = runs.with_only_columns(Run.id, Run.revision + Run.wanted_revision).limit(MOST_ITEMS)
        self._sent: dict[int, _Sent] = {}

    async def batches(self) -> Batches:
        changes = wake_ups(self._installation.wake, CHANGES, at_most=_GATHERING_SECONDS, at_least=self._patience)
        async with aclosing(changes):
            while time.monotonic() < self._end:
                await anext(changes)
                is_behind = True
                while is_behind:
                    yield (events := await read_in_thread(self._installation.database, self._some_events))
                    is_behind = len(events) == _EVENTS_AT_ONCE

    def _some_events(self, session: Session) -> list[Json]:
        events = islice(self._events(session), _EVENTS_AT_ONCE)
        return [only_fields({"result": each}, self._fields).get("result", {}) for each in events]

    def _events(self, session: Session) -> Iterator[Json]:
        versions: dict[int, int] = dict(session.execute(self._versions).all())
        oldest_seen = min(versions) if len(versions) == MOST_ITEMS else 0
        for run_id in sorted(self._sent.keys() - versions.keys()):
            gone = {"apiVersion": API_VERSION, "kind": "Workflow", "metadata": self._sent.pop(run_id).metadata}
            if run_id > oldest_seen:
                yield {"type": "DELETED", "object": gone | {"spec": {}}}
        for run_id, version in sorted(versions.items()):
            sent = self._sent.get(run_id)
            if (sent is None or sent.version != version) and (run := session.get(Run, run_id)):
                workflow = workflow_of(session, run)
                self._sent[run_id] = _Sent(version, workflow["metadata"])
                yield {"type": "MODIFIED" if sent else "ADDED", "object": workflow}
