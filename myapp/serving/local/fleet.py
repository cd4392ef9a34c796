"""The `Fleet` of the local cluster. Each replica is a workload, and a thread steps the revisions that have news."""

import logging
from collections import defaultdict
from collections.abc import Collection
from contextlib import ExitStack
from datetime import datetime, timedelta

from sqlalchemy import and_, exists, select
from sqlalchemy.exc import OperationalError

from myapp.clusters.models import Cluster
from myapp.database import utc_now
from myapp.errors import DeposedError
from myapp.home import Installation
from myapp.serving.local.copies import Copies
from myapp.serving.local.kinds import ReplicaKind
from myapp.serving.local.measuring import Meter
from myapp.serving.local.tending import Tending
from myapp.serving.models import LIVE, PRESENT, Replica, Revision, Service
from myapp.serving.revisions import lock_service
from myapp.workloads.keeping import delete_workload
from myapp.workloads.leading.turns import Turns
from myapp.workloads.models import Workload
from myapp.workloads.timeline import NEWS as WORKLOADS

log = logging.getLogger(__name__)

_AFTER_A_FAULT = timedelta(seconds=2)

Standing = list[tuple[object, ...]]
"""All that a revision's step depends on, besides the time and its model's copy."""


class LocalFleet:
    def __init__(self, installation: Installation, cluster: Cluster) -> None:
        self._loop, self._running = _Loop(installation, cluster.id), ExitStack()
        self._running.enter_context(self._loop.running())

    def look(self) -> None:
        self._loop.poke()

    def close(self) -> None:
        self._running.close()


class _Loop(Turns):
    def __init__(self, installation: Installation, cluster_id: int) -> None:
        super().__init__(installation, "replicas", WORKLOADS)
        self._database, self._cluster_id = installation.database, cluster_id
        self._copies, self._meter = Copies(installation, self.poke), Meter(installation, cluster_id)
        self._stepped: dict[int, Standing] = {}
        """What each revision's last step began with."""
        self._due: dict[int, datetime] = {}

    def take_turn(self, woken_by: Collection[str], *, is_thorough: bool) -> None:
        if self._copies.collect():
            self._stepped.clear()
        standings, now = self._read_standings(), utc_now()
        self._stepped = {number: each for number, each in self._stepped.items() if number in standings}
        self._due = {number: at for number, at in self._due.items() if number in standings}
        for number, standing in standings.items():
            if standing != self._stepped.get(number) or (number in self._due and self._due[number] <= now):
                due = self._try_step(number)
                self._stepped[number] = standing
                self._due.pop(number, None)
                self._due |= {number: due} if due else {}
        if is_thorough:
            self._end_strays()
            self._meter.measure()
        if self._due:
            self.come_back_in((min(self._due.values()) - utc_now()).total_seconds())

    def close(self) -> None:
        self._copies.close()

    def _read_standings(self) -> dict[int, Standing]:
        query = (
            select(
                *(Revision.id, Revision.phase, Revision.wanted_replicas, Service.is_stopped, Replica.id, Replica.phase),
                *(Workload.phase, Workload.start, Workload.wanted_start, Workload.cause),
            )
            .join(Revision.service)
            .outerjoin(Replica, and_(Replica.revision_id == Revision.id, PRESENT))
            .outerjoin(Workload, Workload.uid == Replica.life)
            .where(Revision.cluster_id == self._cluster_id, Revision.phase.in_(LIVE) | Replica.id.is_not(None))
        )
        standings: dict[int, Standing] = defaultdict(list)
        with self._database.read() as session:
            for row in session.execute(query.order_by(Revision.id, Replica.id)):
                standings[row[0]].append(tuple(row))
        return standings

    def _try_step(self, number: int) -> datetime | None:
        try:
            with self._database.write() as session:
                service_id = session.scalar(select(Revision.service_id).filter_by(id=number))
                if service_id is None or lock_service(session, service_id) is None:
                    return None
                return Tending(session, session.get_one(Revision, number), self._copies, utc_now()).step()
        except (OperationalError, DeposedError):
            raise
        except Exception:  # the others go on, and its next step starts from the rows
            log.exception("The local replicas of the revision with the id %s could not be moved on", number)
            return utc_now() + _AFTER_A_FAULT

    def _end_strays(self) -> None:
        """Workloads whose rows went with their service."""
        has_row = exists().where(Replica.life == Workload.uid, PRESENT)
        strays = select(Workload).where(Workload.kind == ReplicaKind.name, Workload.name.is_not(None), ~has_row)
        with self._database.read() as session:
            if session.scalar(strays.limit(1)) is None:
                return
        with self._database.write() as session:
            for workload in session.scalars(strays).all():
                delete_workload(session, None, workload)
