"""Tells the registry and the feature store what services depend on."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.features.dependants import ServiceUse
from myapp.features.models import FeatureView
from myapp.serving.models import LIVE, Revision, Service
from myapp.serving.registry.dependants import Use


def uses_of(session: Session, version_ids: Collection[int]) -> list[Use]:
    live = select(Revision.version_id, Service.name, Revision.number).join_from(Revision, Service)
    live = live.where(Revision.version_id.in_(version_ids), Revision.phase.in_(LIVE), Service.name.is_not(None))
    rows = session.execute(live.order_by(Service.name, Revision.number))
    return [Use(row.version_id, "service", row.name, f"revision {row.number}") for row in rows]


def lookups_of(session: Session, view: FeatureView) -> list[ServiceUse]:
    live = select(Service.name, Revision.number, Revision.spec).join_from(Revision, Service)
    live = live.where(Service.project_id == view.project_id, Revision.phase.in_(LIVE), Service.name.is_not(None))
    return [
        ServiceUse(row.name, row.number)
        for row in session.execute(live.order_by(Service.name, Revision.number))
        if any(each.startswith(f"{view.name}:") for each in row.spec.get("features", ()))
    ]
