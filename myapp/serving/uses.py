"""Tells the registry which versions services depend on."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.serving.models import LIVE, Revision, Service
from myapp.serving.registry.dependants import Use


def uses_of(session: Session, version_ids: Collection[int]) -> list[Use]:
    live = select(Revision.version_id, Service.name, Revision.number).join_from(Revision, Service)
    live = live.where(Revision.version_id.in_(version_ids), Revision.phase.in_(LIVE), Service.name.is_not(None))
    rows = session.execute(live.order_by(Service.name, Revision.number))
    return [Use(row.version_id, "service", row.name, f"revision {row.number}") for row in rows]
