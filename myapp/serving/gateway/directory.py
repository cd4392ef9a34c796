"""Keeps the routes in memory, and as fresh as the database allows."""

import asyncio
import logging
import math
import time
from contextlib import aclosing, suppress
from functools import partial

from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.rest.streams import wake_ups
from myapp.serving.gateway.filling import Filler
from myapp.serving.gateway.lanes import Backend, Lane
from myapp.serving.gateway.rates import Bucket, bucket_for
from myapp.serving.gateway.routes import Key, Route
from myapp.serving.gateway.table import Table, read_table
from myapp.serving.models import LIVE, Revision
from myapp.serving.reaching import dial
from myapp.serving.topics import ROUTES

_log = logging.getLogger(__name__)
_REFRESH_SECONDS = 10  # for a wake-up that was lost
_RETRY_SECONDS = 1
_PATIENCE_SECONDS = 10
_LEAST_REST_SECONDS = 0.01


class Directory:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self.routes: dict[tuple[str, str], Route] = {}
        """By the names of the project and the service."""
        self.keys: dict[str, Key] = {}
        """By digest."""
        self.lanes: dict[int, Lane] = {}
        """Also those of ended revisions, until their last counts have been taken."""
        self.draining: dict[int, Backend | None] = {}
        self.is_loaded = self.is_failing = False
        self.changed = asyncio.Event()
        """Set, and replaced, after each refresh."""
        self._backends: dict[int, Backend] = {}
        self._live_ids: set[int] = set()
        self._wanted = asyncio.Event()
        self._next_read = asyncio.Event()

    async def confirm(self) -> None:
        """Wait for a reading that begins after now, so that nothing is refused that was made a moment ago."""
        if self.is_failing:
            return
        self._wanted.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self._next_read.wait()

    async def listen(self) -> None:
        changes = wake_ups(self._installation.wake, ROUTES, at_most=0, at_least=_REFRESH_SECONDS)
        async with aclosing(changes):
            async for _ in changes:
                self._wanted.set()

    async def refresh_for_ever(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            read, self._next_read = self._next_read, asyncio.Event()
            try:
                table, spent = await asyncio.to_thread(self._read)
                self._apply(table)
                # Strangers can ask for readings with wrong keys, so these get a fifth of the processor at most.
                self.is_failing, rest = False, max(4 * spent, _LEAST_REST_SECONDS)
            except Exception as error:
                if not self.is_failing:
                    _log.error("The gateway goes on with the routes that it has: %s", getattr(error, "orig", error))
                self.is_failing, rest = True, _RETRY_SECONDS
                self._wanted.set()
            read.set()
            await asyncio.sleep(min(rest, _RETRY_SECONDS))

    def _read(self) -> tuple[Table, float]:
        began = time.thread_time()
        return read_table(self._installation), time.thread_time() - began

    def buckets(self) -> list[Bucket]:
        limited: list[Route | Key] = [*self.routes.values(), *self.keys.values()]
        return [each.bucket for each in limited if each.bucket]

    def drained(self) -> list[int]:
        return sorted(id for id, backend in self.draining.items() if not (backend and backend.in_flight))

    def forget_ended_lanes(self) -> None:
        self.lanes = {id: lane for id, lane in self.lanes.items() if id in self._live_ids or lane.meter.under_way}

    def _apply(self, table: Table) -> None:
        for lane in self.lanes.values():
            lane.backends = []
        known, routes = {route.id: route for route in self.routes.values()}, {}
        for service in table.services:
            route, revisions = known.pop(service.id, None) or Route(service), table.revisions[service.id]
            lanes = [self._lane(revision, table) for revision in revisions if revision.phase in LIVE]
            route.update(service, lanes, revisions[-1] if revisions and revisions[-1].phase not in LIVE else None)
            routes[route.project, route.name] = route
        for route in known.values():
            route.closure = f"The service {route.name!r} has been deleted."
        self.routes = routes
        self._live_ids = {lane.id for route in routes.values() for lane in route.lanes}

        phases = {replica.id: replica.phase for replicas in table.replicas.values() for replica in replicas}
        for id in self._backends.keys() - phases.keys():
            self._backends.pop(id).end()
        self.draining = {id: self._backends.get(id) for id, phase in phases.items() if phase == "Draining"}
        for backend in filter(None, self.draining.values()):
            backend.upstream.close()

        old, self.keys = self.keys, {}
        for row in table.keys:
            kept = old[row.digest].bucket if row.digest in old else None
            expires = row.expires_at.timestamp() if row.expires_at else math.inf
            bucket = bucket_for(kept, f"key {row.id}", row.requests_per_second)
            self.keys[row.digest] = Key(row.id, row.service_id, expires, bucket)

        self.is_loaded = True
        self.changed.set()
        self.changed = asyncio.Event()

    def _lane(self, revision: Revision, table: Table) -> Lane:
        if (lane := self.lanes.get(revision.id)) is None:
            filler = Filler(self._installation, revision) if revision.spec.get("features") else None
            lane = self.lanes[revision.id] = Lane(revision, self._token_of(revision), filler)
        lane.update(revision, table.replicas[revision.id])
        for replica in table.replicas[revision.id]:
            if endpoint := table.endpoints.get(replica.id):
                reach = partial(dial, self._installation, endpoint)
                backend = self._backends[replica.id] = self._backends.get(replica.id) or Backend(lane, reach)
                backend.dial = reach  # its cluster's credentials may have changed
                lane.backends.append(backend)
        return lane

    def _token_of(self, revision: Revision) -> bytes | None:
        try:
            is_ours = revision.spec["server"] == "cubeyard"
            return self._installation.cipher.decrypt(revision.encrypted_token) if is_ours else None
        except RefusedError as error:  # the other services go on
            _log.error("Revision %d of the service %r: %s", revision.number, revision.service.name, error)
            return None
