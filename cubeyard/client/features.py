"""A project's feature store: entities, feature views and training sets."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from cubeyard.client.datasets import Datasets, DatasetVersion
from cubeyard.client.errors import InvalidInputError
from cubeyard.client.online_features import OnlineFeatures, records_of
from cubeyard.client.operations import Operation
from cubeyard.client.records import Field, Instant, Project, Record, addressable
from cubeyard.client.run import Run, submit
from cubeyard.client.transport import Json

_UNCHANGED: Any = object()
Typed = str | Sequence[str] | Mapping[str, str | None]
"""Names, or types by name."""


class _Named(Record):
    _collection: str

    name = Field[str]()
    description = Field[str]()
    keys = Field[list[dict[str, str]]]()
    created_at = Instant[datetime]()

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route)
        return self

    def delete(self) -> None:
        self._connection.send("DELETE", self._route)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def _patch(self, changes: Json) -> Self:
        self._view = self._connection.send("PATCH", self._route, repeatable=True, json=changes)
        return self

    @property
    def _route(self) -> str:
        return self._project.path(self._collection, self.name)

    def _identity(self) -> object:
        return self._connection.transport.first_url, self._route


class Entity(_Named):
    _collection = "entities"

    views = Field[list[str]]()

    def update(self, *, description: str) -> Self:
        return self._patch({"description": description})


class FeatureView(_Named):
    _collection = "feature-views"

    revision = Field[int]()
    entity = Field[str]()
    key_columns = Field[list[str]]()
    features = Field[list[dict[str, str]]]()
    time_column = Field[str]()
    known_column = Field[str | None]()
    timezone = Field[str]()
    ttl_seconds = Field[int | None]()
    dataset = Field[str | None]()
    source = Field[str | None]()
    table = Field[str | None]()
    query = Field[str | None]()
    cron = Field[str | None]()
    freshness = Field[Json]()
    updated_at = Instant[datetime]()

    @property
    def url(self) -> str:
        return self._project.page("features", self.name)

    def update(
        self, *, description: str = _UNCHANGED, ttl: timedelta | int | None = _UNCHANGED, cron: str | None = _UNCHANGED
    ) -> Self:
        """Its online values stay. None removes the time to live, or the schedule."""
        changes = {"description": description, "ttl_seconds": _seconds(ttl), "cron": cron}
        return self._patch({name: value for name, value in changes.items() if value is not _UNCHANGED})

    def materialize(self, *, full: bool = False) -> Run:
        """Start a run that brings its online values up to date, and return at once."""
        return submit(self._project, f"{self._route}/materializations", {"full": full}, None)

    def materializations(self) -> Sequence[Json]:
        """Those that have ended, newest first."""
        return self._project.listing(lambda _, each: each, f"{self._route}/materializations")


class Features(OnlineFeatures):
    def __init__(self, project: Project) -> None:
        self._project, self._connection = project, project.connection

    def create_entity(self, name: str, keys: Typed, *, description: str = "") -> Entity:
        """A key is `text` unless it is given as `integer`."""
        body = {"name": name, "keys": _typed(keys), "description": description}
        return Entity(self._project, self._connection.send("POST", self._project.path("entities"), json=body))

    def entities(self) -> Sequence[Entity]:
        """Newest first."""
        return self._project.listing(Entity, self._project.path("entities"))

    def entity(self, name: str) -> Entity:
        return Entity(self._project, self._connection.get(self._project.path("entities", addressable("entity", name))))

    def create_view(
        self,
        name: str,
        *,
        entity: Entity | str,
        time_column: str,
        dataset: DatasetVersion | str | None = None,
        source: str | None = None,
        table: str | None = None,
        query: str | None = None,
        features: Typed | None = None,
        key_columns: Sequence[str] | None = None,
        known_column: str | None = None,
        timezone: str = "UTC",
        ttl: timedelta | int | None = None,
        cron: str | None = None,
        description: str = "",
        replace: bool = False,
    ) -> FeatureView:
        """Check it against its data, and make it. By default all other columns are features, of their own types.

        With `replace` it redefines the view of this name, if there is one.
        """
        body = {
            "entity": str(entity),
            "dataset": None if dataset is None else str(dataset),
            **{"source": source, "table": table, "query": query, "key_columns": key_columns},
            **{"time_column": time_column, "known_column": known_column, "timezone": timezone},
            "features": None if features is None else _typed(features),
            **{"ttl_seconds": _seconds(ttl), "cron": cron, "description": description},
        }
        if replace and any(each.name == name for each in self.views(search=name)):
            started = self._connection.send("PUT", self._project.path("feature-views", name), json=body)
        else:
            started = self._connection.send("POST", self._project.path("feature-views"), json={"name": name, **body})
        Operation(self._project, started).wait()
        return self.view(name)

    def views(self, *, search: str | None = None, entity: Entity | str | None = None) -> Sequence[FeatureView]:
        """Newest first."""
        route = self._project.path("feature-views")
        return self._project.listing(FeatureView, route, search=search, entity=None if entity is None else str(entity))

    def view(self, name: str) -> FeatureView:
        route = self._project.path("feature-views", addressable("feature view", name))
        return FeatureView(self._project, self._connection.get(route))

    def training_set(
        self,
        name: str,
        rows: Any,
        features: FeatureView | str | Sequence[FeatureView | str],
        *,
        time_column: str,
        key_columns: Mapping[str, str] | None = None,
        timezone: str | None = None,
        full_names: bool = False,
        description: str = "",
        timeout: float | None = None,
    ) -> DatasetVersion:
        """Give each row the features that were known at its time, as a new version of the dataset `name`.

        `rows` is a dataset's version or its reference; or a `Path`, dicts or a DataFrame, which are first uploaded
        as a version of NAME-rows. `features` are views, or VIEW:FEATURE.
        """
        datasets = Datasets(self._project)
        if not isinstance(rows, str | DatasetVersion):
            with _as_file(rows) as file:
                rows = datasets.upload(f"{name}-rows", file)
        body = {
            **{"name": name, "rows": str(rows), "time_column": time_column, "key_columns": dict(key_columns or {})},
            "features": [str(each) for each in ([features] if isinstance(features, str | FeatureView) else features)],
            **{"timezone": timezone, "full_names": full_names, "description": description},
        }
        started = self._connection.send("POST", self._project.path("training-sets"), json=body)
        return datasets.version(Operation(self._project, started).wait(timeout)["dataset"])


@contextmanager
def _as_file(rows: Any) -> Iterator[Path]:
    if isinstance(rows, os.PathLike):
        yield Path(rows)
        return
    with TemporaryDirectory() as folder:
        with (file := Path(folder, "rows.jsonl")).open("w", encoding="utf-8") as stream:
            stream.writelines(json.dumps(row) + "\n" for row in records_of(rows))
        if file.stat().st_size == 0:
            raise InvalidInputError("There are no rows to make a training set of.")
        yield file


def _typed(given: Typed) -> list[Json]:
    names: Iterable[str] = [given] if isinstance(given, str) else given
    types = given if isinstance(given, Mapping) else {}
    return [{"name": name} | ({"type": kind} if (kind := types.get(name)) else {}) for name in names]


def _seconds(ttl: timedelta | int | None) -> float | None:
    return ttl.total_seconds() if isinstance(ttl, timedelta) else ttl
