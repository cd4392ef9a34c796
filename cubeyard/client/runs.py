"""Finding runs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TypedDict, Unpack

from cubeyard.client.errors import NotFoundError
from cubeyard.client.records import Project, addressable
from cubeyard.client.run import Run
from cubeyard.client.transport import path_of


class RunFilters(TypedDict, total=False):
    phase: str | Sequence[str]
    name: str
    """A part of the name."""
    creator: str
    labels: Mapping[str, str]
    created_after: datetime
    """Without a zone it is in this machine's, as everywhere in Python."""
    created_before: datetime


class Runs:
    def __init__(self, project: Project) -> None:
        self._project = project

    def get(self, run: str) -> Run:
        """By its id, the first 8 or more characters of that, its name, or `@latest` for your newest."""
        connection, reference = self._project.connection, addressable("run", run)
        if ":" not in reference:
            with suppress(NotFoundError):  # a name means this project's run, whatever other projects have
                return Run(self._project, connection.get(path_of("runs", f"{self._project.name}:{reference}")))
        return Run(self._project, connection.get(path_of("runs", reference)))

    def list(self, *, experiment: str | None = None, **filters: Unpack[RunFilters]) -> Sequence[Run]:
        """The project's runs, newest first."""
        return find_runs(self._project, filters, experiment=experiment)


def find_runs(project: Project, filters: RunFilters, experiment: str | None = None, label: str = "") -> Sequence[Run]:
    query: dict[str, object] = {
        name: value.astimezone().isoformat() if isinstance(value, datetime) else value
        for name, value in filters.items()
        if name != "labels"
    }
    labels = [*(f"{name}={value}" for name, value in filters.get("labels", {}).items()), *filter(None, [label])]
    return project.listing(Run, "/runs", **query, project=project.name, experiment=experiment, label=labels)
