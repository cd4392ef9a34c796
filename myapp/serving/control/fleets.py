"""Keeps a fleet for each cluster that has revisions with work."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import or_, select
from sqlalchemy.exc import OperationalError

from myapp.clusters.models import LOCAL, Cluster
from myapp.errors import DeposedError, RefusedError
from myapp.home import Installation
from myapp.serving.control.facts import Why
from myapp.serving.fleets import Fleet
from myapp.serving.models import LIVE, PRESENT, Replica, Revision, Service

log = logging.getLogger(__name__)

_LINGER = timedelta(minutes=10)
"""A fleet tidies up after the last replica has ended."""

MakeFleet = Callable[[Installation, Cluster], Fleet]


def make_fleet(installation: Installation, cluster: Cluster) -> Fleet:
    if cluster.kind == LOCAL:
        from myapp.serving.local.fleet import LocalFleet

        return LocalFleet(installation, cluster)
    from myapp.serving.kubernetes.fleet import KubernetesFleet

    return KubernetesFleet(installation, cluster)


@dataclass
class _Kept:
    fleet: Fleet
    cluster_revision: int | None
    needed_at: datetime


class Fleets:
    def __init__(self, installation: Installation, make: MakeFleet) -> None:
        self._installation, self._make = installation, make
        self._kept: dict[int, _Kept] = {}
        self.troubles: dict[int, Why] = {}
        """By cluster, why it has no fleet."""

    def refresh(self, now: datetime) -> None:
        """Replaces a fleet whose cluster has changed."""
        occupied = select(Replica.revision_id).where(PRESENT)
        deleted = select(Service.id).where(Service.name.is_(None))
        has_work = or_(
            Revision.phase.in_(LIVE),
            Revision.id.in_(occupied),
            Revision.service_id.in_(deleted),
            Revision.ended_at > now - _LINGER,
        )
        with self._installation.database.read() as session:
            needed = set(session.scalars(select(Revision.cluster_id).where(has_work).distinct()))
            known = select(Cluster).where(Cluster.id.in_({*needed, *self._kept}), Cluster.removed_at.is_(None))
            clusters = {each.id: each for each in session.scalars(known)}
        for number, kept in list(self._kept.items()):
            if number in needed:
                kept.needed_at = now
            is_current = number in clusters and clusters[number].revision == kept.cluster_revision
            if not is_current or now - kept.needed_at > _LINGER:
                self._kept.pop(number).fleet.close()
        lacking = [each for each in clusters.values() if each.id in needed and each.id not in self._kept]
        self.troubles = {each.id: why for each in lacking if (why := self._open(each, now))}

    def look(self) -> None:
        for kept in self._kept.values():
            kept.fleet.look()

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1].fleet.close()

    def _open(self, cluster: Cluster, now: datetime) -> Why | None:
        try:
            self._kept[cluster.id] = _Kept(self._make(self._installation, cluster), cluster.revision, now)
        except (OperationalError, DeposedError):
            raise
        except Exception as error:  # the other clusters go on, and the next turn tries again
            if cluster.id not in self.troubles and not isinstance(error, RefusedError):
                log.exception("The services of the cluster %s cannot be kept", cluster.name)
            cause = f"No replica can be started or stopped on the cluster {cluster.name}. {error}"
            return Why("ClusterUnusable", cause, "Ask an admin to check the cluster.")
        return None
