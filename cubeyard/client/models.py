"""A project's registry of models."""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from cubeyard.client.errors import InvalidInputError
from cubeyard.client.model_files import PATIENCE_SECONDS, save_files, upload_of, workspace_source
from cubeyard.client.records import Field, Instant, Project, Record, addressable
from cubeyard.client.run import Run
from cubeyard.client.saving import inside
from cubeyard.client.transport import Json, path_of
from cubeyard.client.versioned import Versioned


class ModelVersion(Record):
    """As text it is its reference, NAME@NUMBER."""

    model = Field[str]()
    number = Field[int]()
    reference = Field[str]()
    aliases = Field[list[str]]()
    description = Field[str]()
    framework = Field[str]()
    metrics = Field[dict[str, float]]()
    size = Field[int]()
    checksum = Field[str]()
    remarks = Field[list[str]]()
    run_id = Field[str | None]()
    used_by = Field[list[dict[str, str]]]()
    creator = Field[str | None]()
    created_at = Instant[datetime]()

    @property
    def signature(self) -> Json | None:
        signature: Json | None = self._whole()["signature"]
        return signature

    @property
    def files(self) -> list[Json]:
        """Each has `path`, `size` and `sha256`."""
        return list(self._whole()["files"])

    @property
    def lineage(self) -> Json:
        return dict(self._whole()["lineage"])

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route)
        return self

    def update(self, *, description: str) -> Self:
        self._view = self._connection.send("PATCH", self._route, repeatable=True, json={"description": description})
        return self

    def set_alias(self, alias: str) -> Self:
        """Takes the alias from any other version."""
        route = self._project.path("models", self.model, "aliases", _alias(alias))
        self._connection.send("PUT", route, repeatable=True, json={"version": self.number})
        return self.refresh()

    def download(self, to: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> Path:
        """Into the new folder `to`, by default NAME-NUMBER. Each file is checked against its checksum."""
        target = inside(".", f"{self.model}-{self.number}") if to is None else Path(to).expanduser()
        route, download = f"{self._route}/file", self._connection.download
        save_files(self.files, target, lambda path, place: download(route, {"path": path}, place), overwrite=overwrite)
        return target

    def delete(self) -> None:
        self._connection.send("DELETE", self._route)

    def __str__(self) -> str:
        return self.reference

    def __repr__(self) -> str:
        return f"ModelVersion({self.reference!r}, framework={self.framework!r})"

    @property
    def _route(self) -> str:
        return self._project.path("models", self.model, "versions", self.number)

    def _whole(self) -> Json:
        """A list gives less of each."""
        return self._view if "files" in self._view else self.refresh()._view

    def _identity(self) -> object:
        return self._connection.transport.first_url, self._route


class Model(Versioned):
    _collection = "models"

    aliases = Field[dict[str, int]]()

    def versions(self) -> Sequence[ModelVersion]:
        """Newest first."""
        return self._project.listing(ModelVersion, f"{self._route}/versions")

    def version(self, which: int | str = "latest") -> ModelVersion:
        """By its number or an alias."""
        return Models(self._project).version(f"{self.name}@{which}")

    def compare(self, *versions: int | str | ModelVersion) -> Json:
        """Their metrics, parameters, signatures and files, side by side."""
        return self._connection.get(f"{self._route}/comparison", version=[str(each) for each in versions])

    def remove_alias(self, alias: str) -> Self:
        self._connection.send("DELETE", self._route + path_of("aliases", _alias(alias)))
        return self.refresh()

    def __repr__(self) -> str:
        return f"Model({self.name!r})"


class Models:
    def __init__(self, project: Project) -> None:
        self._project, self._connection = project, project.connection

    def register(
        self,
        name: str,
        path: str | os.PathLike[str] | None = None,
        *,
        run: Run | str | None = None,
        task: str | None = None,
        artifact: str = "model",
        description: str = "",
        aliases: Sequence[str] = (),
        metrics: Mapping[str, float] | None = None,
        unpack: bool = True,
    ) -> ModelVersion:
        """Add a version: of a file or folder here, of a path below /workspaces, or of a run's artifact."""
        if (path is None) == (run is None):
            raise InvalidInputError("Give either `path` or `run`.")
        if isinstance(aliases, str):
            raise TypeError("`aliases` is a list of names.")
        if name in ("", ".", "..") or "/" in name:
            raise InvalidInputError(f"{name!r} cannot be the name of a model: it is empty, . or .., or holds a slash.")
        numbers = {metric: float(value) for metric, value in (metrics or {}).items()}
        source: Mapping[str, Any] | None
        if path is None:
            source = {"run": run.id if isinstance(run, Run) else run, "task": task, "artifact": artifact}
        elif (source := workspace_source(os.fspath(path))) is None:
            file_name, content = upload_of(local := Path(path).expanduser())
            query = {"file_name": file_name, "description": description, "unpack": unpack or local.is_dir()}
            lists = {"alias": list(aliases), "metric": [f"{metric}={value}" for metric, value in numbers.items()]}
            return self._add(name, "uploads", params=query | lists, content=content)
        body = {"description": description, "aliases": list(aliases), "unpack": unpack}
        # As text, so that the server names a NaN, which JSON cannot carry.
        return self._add(name, "versions", json={**source, **body, "metrics": {k: str(v) for k, v in numbers.items()}})

    def list(self, *, search: str | None = None) -> Sequence[Model]:
        """Newest first."""
        return self._project.listing(Model, self._project.path("models"), search=search)

    def get(self, name: str) -> Model:
        return Model(self._project, self._connection.get(self._project.path("models", addressable("model", name))))

    def version(self, reference: str) -> ModelVersion:
        """NAME@NUMBER, NAME@ALIAS, or NAME for its newest."""
        name, is_chosen, which = reference.partition("@")
        parts = addressable("model", name), "versions", addressable("version", which) if is_chosen else "latest"
        return ModelVersion(self._project, self._connection.get(self._project.path("models", *parts)))

    def made_by(self, run: Run | str) -> Sequence[ModelVersion]:
        """The versions that were registered from a run."""
        reference = run.id if isinstance(run, Run) else addressable("run", run)
        return self._project.listing(ModelVersion, path_of("runs", reference, "models"))

    def _add(self, name: str, route: str, **request: Any) -> ModelVersion:
        path = self._project.path("models", name, route)
        return ModelVersion(self._project, self._connection.send("POST", path, patience=PATIENCE_SECONDS, **request))


def _alias(name: str) -> str:
    if name in ("", ".", "..") or "/" in name:
        raise InvalidInputError(f"{name!r} cannot be an alias: it is empty, . or .., or holds a slash.")
    return name
