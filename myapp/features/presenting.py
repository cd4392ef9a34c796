"""From stored rows to views."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.database import utc_now
from myapp.features.freshness import Judge
from myapp.features.models import Entity, FeatureView, Materialization
from myapp.features.views import EntityView, FeatureViewView, MaterializationView
from myapp.home import Installation
from myapp.rest import View
from myapp.runs.models import Run
from myapp.runs.queries import NOT_DELETED
from myapp.schedules.models import Schedule


def entity_view(session: Session, entity: Entity) -> EntityView:
    views = session.scalars(select(FeatureView.name).filter_by(entity_id=entity.id).order_by(FeatureView.name))
    return EntityView.model_validate(_columns(entity, EntityView) | {"views": list(views)})


def view_views(session: Session, installation: Installation, views: Sequence[FeatureView]) -> list[FeatureViewView]:
    judge, shown = Judge(session, installation, utc_now()), []
    for view in views:
        schedule = session.get(Schedule, view.schedule_id) if view.schedule_id else None
        derived = {
            "entity": view.entity.name,
            "keys": view.entity.keys,
            "dataset": view.dataset_reference,
            "source": view.source and view.source.name,
            "table": view.source_table,
            "query": view.source_query,
            "cron": schedule and schedule.cron,
            "schedule": schedule and schedule.id,
            "freshness": judge.freshness(view, schedule),
        }
        shown.append(FeatureViewView.model_validate(_columns(view, FeatureViewView) | derived))
    return shown


def materialization_views(session: Session, rows: Sequence[Materialization]) -> list[MaterializationView]:
    found = session.execute(select(Run.id, Run.uid).where(Run.id.in_({each.run_id for each in rows}), NOT_DELETED))
    runs = {run.id: run.uid for run in found}
    return [
        MaterializationView.model_validate(_columns(each, MaterializationView) | {"run_id": runs.get(each.run_id)})
        for each in rows
    ]


def _columns(row: object, shown: type[View]) -> dict[str, object]:
    return {name: getattr(row, name) for name in shown.model_fields if hasattr(row, name)}
