"""Finds entities and feature views by name, and features by reference: VIEW or VIEW:FEATURE."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.features.models import Entity, Feature, FeatureView
from myapp.projects.models import Project

_NAMED_CHOICES = 20


class Selection(NamedTuple):
    view: FeatureView
    features: list[Feature]


def require_entity(session: Session, project: Project, name: str, *, lock: bool = False) -> Entity:
    named = select(Entity).filter_by(project_id=project.id, name=name)
    if (entity := session.scalar(named.with_for_update() if lock else named)) is None:
        raise NotFoundError(
            f"There is no entity {excerpt(name)!r} in the project {project.name}. "
            "`cubeyard feature entities` shows them."
        )
    return entity


def require_view(session: Session, project: Project, name: str, *, lock: bool = False) -> FeatureView:
    if lock:
        session.execute(select(FeatureView.id).filter_by(project_id=project.id, name=name).with_for_update())
    named = select(FeatureView).filter_by(project_id=project.id, name=name)
    if (view := session.scalar(named.execution_options(populate_existing=lock))) is None:
        raise NotFoundError(
            f"There is no feature view {excerpt(name)!r} in the project {project.name}. "
            "`cubeyard feature list` shows them."
        )
    return view


def select_features(session: Session, project: Project, references: Iterable[str]) -> list[Selection]:
    """Each view and each feature once, in the order of their first mention."""
    views: dict[str, Selection] = {}
    for reference in references:
        name, is_chosen, which = reference.partition(":")
        if name not in views:
            views[name] = Selection(require_view(session, project, name), [])
        view, chosen = views[name]
        if not (named := [each for each in view.features if not is_chosen or each["name"] == which]):
            there = some_of([each["name"] for each in view.features])
            raise NotFoundError(f"The feature view {name} has no feature {excerpt(which)!r}. It has: {there}.")
        chosen += [each for each in named if each not in chosen]
    return list(views.values())


def some_of(names: list[str]) -> str:
    return ", ".join(names[:_NAMED_CHOICES]) + ", …" * (len(names) > _NAMED_CHOICES)
