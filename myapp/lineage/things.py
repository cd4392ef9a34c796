"""Finds the thing that a request names, and tells which things are still there."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.data.datasets import finding as datasets
from myapp.data.datasets.models import Dataset, DatasetVersion
from myapp.data.sources.models import Source
from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.features.models import FeatureView
from myapp.labelling.models import LabellingProject
from myapp.lineage.links import LineageKind, Thing
from myapp.projects.models import Project
from myapp.runs.models import Run
from myapp.runs.queries import NOT_DELETED
from myapp.serving.models import Service
from myapp.serving.registry import finding as models

_NAMED: dict[LineageKind, type[Source | FeatureView | LabellingProject | Service]] = {
    "source": Source,
    "feature_view": FeatureView,
    "labelling_project": LabellingProject,
    "service": Service,
}


def require_thing(session: Session, project: Project, kind: LineageKind, name: str) -> Thing:
    if kind == "dataset":
        return Thing(kind, datasets.require_version(session, project, name).reference)
    if kind == "model":
        return Thing(kind, models.require_version(session, project, name).reference)
    if not titles_of(session, project, [thing := Thing(kind, name)]):
        raise NotFoundError(f"There is no {kind.replace('_', ' ')} {excerpt(name)!r} in the project {project.name}.")
    return thing


def titles_of(session: Session, project: Project, things: Collection[Thing]) -> dict[Thing, str]:
    """Of those that still exist."""

    def named(kind: LineageKind) -> list[str]:
        return [thing.name for thing in things if thing.kind == kind]

    titles = {Thing("model", name): name for name in named("model")}  # no link outlives a model's version
    runs = select(Run.uid, Run.display_name, Run.name).filter_by(project_id=project.id).where(NOT_DELETED)
    for uid, display_name, name in session.execute(runs.where(Run.uid.in_(named("run")))):
        titles[Thing("run", uid)] = display_name or name
    wanted = {reference.partition("@")[0] for reference in named("dataset")}
    versions = select(Dataset.name, DatasetVersion.number).join_from(DatasetVersion, Dataset)
    for name, number in session.execute(versions.where(Dataset.project_id == project.id, Dataset.name.in_(wanted))):
        titles[Thing("dataset", f"{name}@{number}")] = f"{name}@{number}"
    for kind, model in _NAMED.items():
        if names := named(kind):
            present = session.scalars(select(model.name).where(model.project_id == project.id, model.name.in_(names)))
            titles |= {Thing(kind, name): name for name in present if name}
    return titles
