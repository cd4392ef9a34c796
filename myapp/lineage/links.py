"""What leads to what in a project. Nothing is stored here: each subject keeps its origins by name."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.data.datasets.models import Dataset, DatasetVersion
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.in_pipelines.models import DatasetReading
from myapp.data.sources.models import Source
from myapp.features.models import FeatureView
from myapp.projects.models import Project
from myapp.runs.models import Run
from myapp.serving.models import LIVE, Revision, Service
from myapp.serving.registry.models import ModelVersion, RegisteredModel

LineageKind = Literal["source", "dataset", "labelling_project", "feature_view", "run", "model", "service"]
Direction = Literal["upstream", "downstream"]


class Thing(NamedTuple):
    kind: LineageKind
    name: str


Link = tuple[Thing, ...]
"""In the direction of the data. A view in the middle is only passed through, as it stood for other data at other
times."""


class Links:
    def __init__(self, session: Session, project: Project) -> None:
        self._session, self._project = session, project
        self.run_names: dict[str, str] = {}
        """As they were recorded, for runs that have gone."""

    def of(self, thing: Thing, direction: Direction, limit: int) -> list[Link]:
        """The newest first."""
        return [*self._readings(thing, direction, limit), *self._index[direction].get(thing, ())][:limit]

    def through(self, thing: Thing, direction: Direction) -> list[Link]:
        """The halves of the links that pass through it."""
        halves = (link[:2] if direction == "upstream" else link[1:] for link in self._all if link[1:-1] == (thing,))
        return list(dict.fromkeys(halves))

    def _readings(self, thing: Thing, direction: Direction, limit: int) -> Iterator[Link]:
        """Asked for one thing at a time, since a schedule adds some with each run."""
        columns = {("dataset", "downstream"): DatasetReading.dataset, ("run", "upstream"): DatasetReading.run_uid}
        if (column := columns.get((thing.kind, direction))) is None:
            return
        pair = (DatasetReading.dataset, DatasetReading.run_uid)
        found = select(*pair, func.max(DatasetReading.run_name)).filter_by(project_id=self._project.id)
        found = found.where(column == thing.name).group_by(*pair).order_by(func.max(DatasetReading.id).desc())
        for dataset, run, name in self._session.execute(found.limit(limit)):
            self.run_names[run] = name
            yield Thing("dataset", dataset), Thing("run", run)

    @cached_property
    def _all(self) -> list[Link]:
        return list(dict.fromkeys([*self._to_views(), *self._to_datasets(), *self._to_models(), *self._to_services()]))

    @cached_property
    def _index(self) -> dict[Direction, dict[Thing, list[Link]]]:
        upstream, downstream = defaultdict[Thing, list[Link]](list), defaultdict[Thing, list[Link]](list)
        for link in self._all:
            upstream[link[-1]].append(link)
            downstream[link[0]].append(link)
        return {"upstream": upstream, "downstream": downstream}

    def _to_datasets(self) -> Iterator[Link]:
        versions = select(Dataset.name, DatasetVersion.number, DatasetVersion.origin).join_from(DatasetVersion, Dataset)
        versions = versions.where(Dataset.project_id == self._project.id).order_by(DatasetVersion.id.desc())
        for name, number, stored in self._session.execute(versions):
            made, origin = Thing("dataset", f"{name}@{number}"), DatasetOrigin.model_validate(stored)
            if origin.kind == "run" and origin.run_id:  # a run that only ordered a copy or a join gave it no data
                self.run_names[origin.run_id] = origin.run_name or origin.run_id
                yield Thing("run", origin.run_id), made
            if origin.source:
                yield Thing("source", origin.source), made
            labelling = [Thing("labelling_project", origin.labelling_project)] if origin.labelling_project else []
            for parent in origin.datasets:
                if parent not in origin.view_datasets.values():
                    yield Thing("dataset", parent), *labelling, made
            for view, parent in origin.view_datasets.items():
                yield Thing("dataset", parent), Thing("feature_view", view), made
            for view, source in origin.view_sources.items():
                yield Thing("source", source), Thing("feature_view", view), made

    def _to_views(self) -> Iterator[Link]:
        """As they are defined now."""
        newest = select(func.max(DatasetVersion.number)).join_from(DatasetVersion, Dataset)
        newest = newest.where(Dataset.project_id == FeatureView.project_id, Dataset.name == FeatureView.dataset)
        number = func.coalesce(FeatureView.dataset_version, newest.correlate(FeatureView).scalar_subquery())
        views = select(FeatureView.name, Source.name, FeatureView.dataset, number).outerjoin(FeatureView.source)
        for view, source, dataset, version in self._session.execute(
            views.where(FeatureView.project_id == self._project.id)
        ):
            if source or version:
                data = Thing("source", source) if source else Thing("dataset", f"{dataset}@{version}")
                yield data, Thing("feature_view", view)

    def _to_models(self) -> Iterator[Link]:
        versions = select(RegisteredModel.name, ModelVersion.number).join_from(ModelVersion, RegisteredModel)
        versions = versions.where(RegisteredModel.project_id == self._project.id).order_by(ModelVersion.id.desc())
        of_runs = versions.add_columns(Run.uid, Run.name).join(Run, Run.id == ModelVersion.run_id)
        for name, number, run, run_name in self._session.execute(of_runs):
            self.run_names[run] = run_name
            yield Thing("run", run), Thing("model", f"{name}@{number}")
        others = versions.add_columns(ModelVersion.lineage).where(ModelVersion.run_id.is_(None))
        for name, number, lineage in self._session.execute(others):
            if gone := (lineage or {}).get("run"):
                self.run_names[gone["id"]] = gone["display_name"] or gone["name"]
                yield Thing("run", gone["id"]), Thing("model", f"{name}@{number}")

    def _to_services(self) -> Iterator[Link]:
        live = select(Service.name, Revision.spec, RegisteredModel.name, ModelVersion.number).join_from(
            Revision, Service
        )
        live = live.outerjoin(ModelVersion, ModelVersion.id == Revision.version_id)
        live = live.outerjoin(RegisteredModel, RegisteredModel.id == ModelVersion.model_id)
        live = live.where(Service.project_id == self._project.id, Revision.phase.in_(LIVE))
        for name, spec, model, number in self._session.execute(live.order_by(Revision.id.desc())):
            if name and model:
                yield Thing("model", f"{model}@{number}"), Thing("service", name)
            for feature in spec.get("features", ()) if name else ():
                yield Thing("feature_view", feature.partition(":")[0]), Thing("service", str(name))
