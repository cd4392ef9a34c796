"""The pipelines that a project has stored, and their versions."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self, Unpack

from cubeyard.client.errors import ConflictError, InvalidInputError, NotFoundError
from cubeyard.client.records import Field, Instant, Project, Record
from cubeyard.client.run import Run
from cubeyard.client.runs import RunFilters, find_runs
from cubeyard.client.sources import Loaded, Parameters, Source, load, texts_of
from cubeyard.client.transport import Json


class StoredPipeline(Record):
    id = Field[int]()
    name = Field[str]()
    description = Field[str]()
    created_at = Instant[datetime]()

    @property
    def url(self) -> str:
        return self._project.page("pipelines", self.id)

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route())
        return self

    def version(self, number: int | None = None) -> "PipelineVersion":
        """Without a number, the one that is newest now."""
        number = self.refresh()._view["latest"]["number"] if number is None else number
        return PipelineVersion(self, self._connection.get(self._route("versions", number)))

    def versions(self) -> Sequence["PipelineVersion"]:
        """Newest first."""
        return self._project.listing(lambda _, view: PipelineVersion(self, view), self._route("versions"))

    def runs(self, **filters: Unpack[RunFilters]) -> Sequence[Run]:
        return find_runs(self._project, filters, label=f"cubeyard/pipeline={self.id}")

    def update(self, *, name: str | None = None, description: str | None = None) -> Self:
        self.refresh()
        body = {
            "name": self.name if name is None else name,
            "description": self.description if description is None else description,
        }
        self._view = self._connection.send("PUT", self._route(), repeatable=True, json=body)
        return self

    def delete(self) -> None:
        """Delete it with its versions. Its runs stay."""
        self._connection.send("DELETE", self._route())

    def __repr__(self) -> str:
        return f"StoredPipeline(name={self.name!r}, id={self.id})"

    def _route(self, *parts: object) -> str:
        return self._project.path("pipelines", self.id, *parts)


class PipelineVersion(Record):
    number = Field[int]()
    note = Field[str]()
    author = Field[str | None]()
    created_at = Instant[datetime]()

    def __init__(self, pipeline: StoredPipeline, view: Json) -> None:
        super().__init__(pipeline._project, view)
        self.pipeline = pipeline

    @property
    def url(self) -> str:
        return self._project.page("pipelines", self.pipeline.id, version=self.number)

    @property
    def parameters(self) -> dict[str, str | None]:
        """Each with its default, as text."""
        return {each["name"]: each["default"] for each in self._form()}

    def __repr__(self) -> str:
        return f"PipelineVersion(pipeline={self.pipeline.name!r}, number={self.number})"

    def _route(self, *parts: object) -> str:
        return self.pipeline._route("versions", self.number, *parts)

    def _identity(self) -> object:
        return self.pipeline, self.number

    def _form(self) -> list[Json]:
        if "parameters" not in self._view:  # lists leave them out
            self._view = self._connection.get(self._route())
        return list(self._view["parameters"])

    def _texts_of(self, parameters: Parameters | None) -> dict[str, str]:
        return texts_of(parameters, {each["name"]: each["choices"] for each in self._form()})


class Pipelines:
    def __init__(self, project: Project) -> None:
        self._project = project

    def upload(
        self, source: Source, name: str | None = None, *, description: str | None = None, note: str = ""
    ) -> PipelineVersion:
        """Make a pipeline, or give the one of this name its next version. What has not changed makes no new one."""
        loaded = load(source)
        if not (name := loaded.name if name is None else name):
            raise InvalidInputError("The pipeline needs a name. Only one written in Python brings its own.")
        if (found := self._find(name)) is None:
            try:
                made = self._send(
                    self._project.path("pipelines", "upload"), loaded, name=name, description=description, note=note
                )
                return StoredPipeline(self._project, made).version(made["latest"]["number"])
            except ConflictError:  # somebody was quicker, or this very request was and its answer got lost
                found = self.get(name)
        saved = self._send(found._route("versions", "upload"), loaded, note=note)
        if description not in (None, found.description):
            found.update(description=description)
        return PipelineVersion(found, saved["version"])

    def get(self, name: str) -> StoredPipeline:
        if (found := self._find(name)) is None:
            raise NotFoundError(f"The project {self._project.name!r} has no pipeline {name!r}.")
        return found

    def list(self, *, search: str = "") -> Sequence[StoredPipeline]:
        """Newest first. `search` is a part of the name or the description."""
        return self._project.listing(StoredPipeline, self._project.path("pipelines"), search=search)

    def _find(self, name: str) -> StoredPipeline | None:
        return next((each for each in self.list(search=name) if each.name == name), None)

    def _send(self, route: str, loaded: Loaded, **query: object) -> Json:
        query["file"] = loaded.file
        return self._project.connection.send("POST", route, repeatable=True, params=query, content=loaded.data)
