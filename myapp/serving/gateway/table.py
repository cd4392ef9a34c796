"""What a gateway routes by, as the database has it at one moment."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, or_, select
from sqlalchemy.orm import Session, selectinload

from myapp.home import Installation
from myapp.serving.models import LIVE, PRESENT, Replica, Revision, Service, ServiceKey
from myapp.serving.reaching import Endpoint, endpoint_of


@dataclass(frozen=True)
class Table:
    """Rows whose session has ended."""

    services: list[Service]
    revisions: defaultdict[int, list[Revision]]
    """By service, oldest first: the live ones, and the newest even if it has ended, for its cause."""
    replicas: defaultdict[int, list[Replica]]
    """By revision: those that have not ended."""
    endpoints: dict[int, Endpoint]
    """Of the replicas that are Ready."""
    keys: list[Row[Any]]


def read_table(installation: Installation) -> Table:
    with installation.database.read() as session:
        return _read(session)


def _read(session: Session) -> Table:
    services = list(session.scalars(select(Service).where(Service.name.is_not(None))))
    wanted = or_(Revision.phase.in_(LIVE), Revision.number == Service.last_number)
    ordered = select(Revision).join(Service).where(wanted).order_by(Revision.number)
    revisions: defaultdict[int, list[Revision]] = defaultdict(list)
    for revision in session.scalars(ordered.options(selectinload(Revision.cluster))):
        revisions[revision.service_id].append(revision)
    replicas: defaultdict[int, list[Replica]] = defaultdict(list)
    endpoints = {}
    for replica in session.scalars(select(Replica).where(PRESENT).order_by(Replica.id)).all():
        replicas[replica.revision_id].append(replica)
        if replica.phase == "Ready" and replica.revision and replica.revision.cluster:
            endpoints[replica.id] = endpoint_of(replica)
    keys = select(
        ServiceKey.id, ServiceKey.service_id, ServiceKey.digest, ServiceKey.requests_per_second, ServiceKey.expires_at
    )
    return Table(services, revisions, replicas, endpoints, list(session.execute(keys)))
