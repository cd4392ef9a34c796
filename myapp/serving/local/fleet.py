"""The `Fleet` of the local cluster. Each replica is a workload, and a thread steps the revisions that have news."""

import logging
import socket
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime, timedelta
from functools import partial
from selectors import EVENT_READ, DefaultSelector

from sqlalchemy import and_, exists, select

from myapp.clusters.models import Cluster
from myapp.database import utc_now
from myapp.errors import DeposedError
from myapp.home import Installation
from myapp.serving.local.copies import Copies
from myapp.serving.local.kinds import ReplicaKind
from myapp.serving.local.measuring import Meter
from myapp.serving.local.tending import Tending
from myapp.serving.models import GONE, LIVE, Replica, Revision, Service
from myapp.serving.revisions import lock_service
from myapp.workloads.keeping import delete_workload
from myapp.workloads.models import Workload
from myapp.workloads.timeline import NEWS as WORKLOADS

log = logging.getLogger(__name__)

MEASURE_EVERY = timedelta(seconds=2.5)
"""A little longer than a supervisor takes to have new figures. It also makes up for a lost wake-up."""
_SWEEP_EVERY = timedelta(minutes=10)
_AFTER_A_FAULT = timedelta(seconds=2)
_FAREWELL_SECONDS = 5

Standing = list[tuple[object, ...]]
"""All that a revision's step depends on, besides the time and its model's copy."""


class LocalFleet:
    def __init__(self, installation: Installation, cluster: Cluster) -> None:
        self._installation, self._database, self._cluster_id = installation, installation.database, cluster.id
        self._copies, self._meter = Copies(installation, self._take_copy), Meter(installation, cluster.id)
        self._standings: dict[int, Standing] = {}
        self._due: dict[int, datetime] = {}
        self._has_new_copy, self._is_closed = False, False
        self._bell, self._button = socket.socketpair()
        self._button.setblocking(False)
        self._thread = threading.Thread(target=self._work, name="local-replicas", daemon=True)
        self._thread.start()

    def look(self) -> None:
        with suppress(OSError):  # a full buffer holds a ring already
            self._button.send(b"!")

    def close(self) -> None:
        self._is_closed = True
        self._copies.close()
        self.look()
        self._thread.join(_FAREWELL_SECONDS)

    def _take_copy(self) -> None:
        self._has_new_copy = True
        self.look()

    def _work(self) -> None:
        measure_at = sweep_at = utc_now()
        news = self._installation.wake.listen(WORKLOADS)
        with closing(news), self._bell, self._button, DefaultSelector() as bells, suppress(DeposedError):
            for source in (news, self._bell):
                bells.register(source.fileno(), EVENT_READ)
            while not self._is_closed:
                news.drain()
                with suppress(BlockingIOError):
                    self._bell.recv(1 << 16, socket.MSG_DONTWAIT)
                is_well = _survives(self._tend)
                if (now := utc_now()) >= measure_at:
                    measure_at = now + MEASURE_EVERY
                    _survives(self._meter.measure)
                    _survives(self._end_strays)
                if now >= sweep_at:
                    sweep_at = now + _SWEEP_EVERY
                    _survives(partial(self._copies.sweep, now))
                soonest = min([measure_at, *(self._due.values() if is_well else ())])
                if not self._is_closed:
                    bells.select(min(soonest - utc_now(), MEASURE_EVERY).total_seconds())

    def _tend(self) -> None:
        if self._has_new_copy:
            self._has_new_copy, self._standings = False, {}
        standings, now = self._read_standings(), utc_now()
        self._due = {number: at for number, at in self._due.items() if number in standings}
        for number, standing in standings.items():
            if standing != self._standings.get(number) or (number in self._due and self._due[number] <= now):
                self._due.pop(number, None)
                if not _survives(partial(self._step, number)):
                    self._due[number] = utc_now() + _AFTER_A_FAULT
        self._standings = standings

    def _read_standings(self) -> dict[int, Standing]:
        query = (
            select(
                *(Revision.id, Revision.phase, Revision.wanted_replicas, Service.is_stopped, Replica.id, Replica.phase),
                *(Workload.phase, Workload.start, Workload.wanted_start, Workload.cause),
            )
            .join(Revision.service)
            .outerjoin(Replica, and_(Replica.revision_id == Revision.id, Replica.phase.not_in(GONE)))
            .outerjoin(Workload, Workload.uid == Replica.life)
            .where(Revision.cluster_id == self._cluster_id, Revision.phase.in_(LIVE) | Replica.id.is_not(None))
        )
        standings: dict[int, Standing] = defaultdict(list)
        with self._database.read() as session:
            for row in session.execute(query.order_by(Revision.id, Replica.id)):
                standings[row[0]].append(tuple(row))
        return standings

    def _step(self, number: int) -> None:
        with self._database.write() as session:
            service_id = session.scalar(select(Revision.service_id).filter_by(id=number))
            if service_id is None or lock_service(session, service_id) is None:
                return
            due = Tending(session, session.get_one(Revision, number), self._copies, utc_now()).step()
        if due:
            self._due[number] = due

    def _end_strays(self) -> None:
        """Workloads whose rows went with their service."""
        has_row = exists().where(Replica.life == Workload.uid, Replica.phase.not_in(GONE))
        strays = select(Workload).where(Workload.kind == ReplicaKind.name, Workload.name.is_not(None), ~has_row)
        with self._database.read() as session:
            if session.scalar(strays.limit(1)) is None:
                return
        with self._database.write() as session:
            for workload in session.scalars(strays).all():
                delete_workload(session, None, workload)


def _survives(work: Callable[[], None]) -> bool:
    try:
        work()
    except DeposedError:
        raise
    except Exception:  # the rest goes on, and the next step starts from the rows
        log.exception("Local replicas: a step failed")
        return False
    return True
