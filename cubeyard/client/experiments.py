"""Experiments, which group runs."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self, Unpack

from cubeyard.client.errors import ConflictError
from cubeyard.client.records import Field, Instant, Project, Record, addressable
from cubeyard.client.run import Run
from cubeyard.client.runs import RunFilters, find_runs


class Experiment(Record):
    name = Field[str]()
    description = Field[str]()
    archived = Field[bool]()
    run_count = Field[int]()
    created_at = Instant[datetime]()

    @property
    def url(self) -> str:
        return self._project.page("runs", experiment=self.name)

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route())
        return self

    def runs(self, **filters: Unpack[RunFilters]) -> Sequence[Run]:
        return find_runs(self._project, filters, experiment=self.name)

    def update(self, *, name: str | None = None, description: str | None = None, archived: bool | None = None) -> Self:
        changes = {"name": name, "description": description, "archived": archived}
        self._view = self._connection.send("PUT", self._route(), repeatable=name is None, json=changes)
        return self

    def delete(self) -> None:
        """Its runs stay."""
        self._connection.send("DELETE", self._route())

    def __repr__(self) -> str:
        return f"Experiment(name={self.name!r}, run_count={self.run_count})"

    def _route(self) -> str:
        return self._project.path("experiments", self.name)


class Experiments:
    def __init__(self, project: Project) -> None:
        self._project = project

    def create(self, name: str, *, description: str = "", exist_ok: bool = False) -> Experiment:
        """With `exist_ok`, one that has this name already is given as it is."""
        route, body = self._project.path("experiments"), {"name": name, "description": description}
        try:
            return Experiment(
                self._project, self._project.connection.send("POST", route, repeatable=exist_ok, json=body)
            )
        except ConflictError:
            if not exist_ok:
                raise
        return self.get(name)

    def get(self, name: str) -> Experiment:
        route = self._project.path("experiments", addressable("experiment", name))
        return Experiment(self._project, self._project.connection.get(route))

    def list(self, *, archived: bool | None = False) -> Sequence[Experiment]:
        """Newest first. None gives both kinds."""
        return self._project.listing(Experiment, self._project.path("experiments"), archived=archived)
