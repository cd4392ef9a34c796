"""A project's datasets."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

from cubeyard.client.dataset_files import LocalFiles, OnSent, shown_sending
from cubeyard.client.errors import InvalidInputError, NotFoundError
from cubeyard.client.model_files import save_files
from cubeyard.client.operations import Operation
from cubeyard.client.records import Field, Instant, Project, Record, addressable
from cubeyard.client.saving import inside, saving
from cubeyard.client.transport import Json
from cubeyard.client.versioned import Versioned


class DatasetVersion(Record):
    """As text it is its reference, NAME@NUMBER."""

    dataset = Field[str]()
    number = Field[int]()
    reference = Field[str]()
    kind = Field[str]()
    description = Field[str]()
    file_count = Field[int]()
    size = Field[int]()
    new_size = Field[int]()
    checksum = Field[str]()
    row_count = Field[int | None]()
    columns = Field[list[dict[str, str]] | None]()
    origin = Field[Json]()
    used_by = Field[list[dict[str, str]]]()
    creator = Field[str | None]()
    created_at = Instant[datetime]()

    @property
    def url(self) -> str:
        return self._project.page("datasets", self.dataset, "versions", self.number)

    @property
    def rows(self) -> list[Json]:
        """A table's first 100, by column name. `download_table` gives all."""
        names = [column["name"] for column in self.columns or ()]
        return [dict(zip(names, row, strict=True)) for row in self._whole()["rows"] or ()]

    @property
    def statistics(self) -> dict[str, Json]:
        """By column name."""
        return {each["name"]: each for each in self._whole()["statistics"] or ()}

    @property
    def notes(self) -> list[Json]:
        """What reading its files decided or left out. Each has `message`, `file` and `line`."""
        return list(self._whole()["notes"])

    @property
    def skipped_rows(self) -> int:
        return int(self._whole()["skipped_rows"])

    def files(self) -> Sequence[Json]:
        """Each has `path`, `size`, `sha256`, `kind` and `media_type`."""
        return self._project.listing(lambda _, file: file, f"{self._route}/files")

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route)
        return self

    def update(self, *, description: str) -> Self:
        self._view = self._connection.send("PATCH", self._route, repeatable=True, json={"description": description})
        return self

    def download(self, to: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> Path:
        """Its files as they were given, into the new folder `to`, by default NAME-NUMBER. Each is checked."""
        target = inside(".", f"{self.dataset}-{self.number}") if to is None else Path(to).expanduser()
        files, route, download = self._files(), f"{self._route}/file", self._connection.download
        save_files(files, target, lambda path, place: download(route, {"path": path}, place), overwrite=overwrite)
        return target

    def download_table(
        self,
        to: str | os.PathLike[str] | None = None,
        *,
        format: Literal["parquet", "csv"] | None = None,
        overwrite: bool = False,
    ) -> Path:
        """All rows as they were read, in one file: Parquet, unless `format` or the name `to` says CSV."""
        format = format or ("csv" if os.fspath(to or "").lower().endswith(".csv") else "parquet")
        target = inside(".", f"{self.dataset}-{self.number}.{format}") if to is None else Path(to).expanduser()
        with saving(target, overwrite=overwrite) as draft:
            if format == "csv" and not self._whole()["has_csv"]:
                Operation(self._project, self._connection.send("POST", f"{self._route}/csv", repeatable=True)).wait()
            self._connection.download(f"{self._route}/table", {"format": format}, draft)
        return target

    def delete(self) -> None:
        self._connection.send("DELETE", self._route)

    def __str__(self) -> str:
        return self.reference

    def __repr__(self) -> str:
        return f"DatasetVersion({self.reference!r}, kind={self.kind!r})"

    @property
    def _route(self) -> str:
        return self._project.path("datasets", self.dataset, "versions", self.number)

    def _files(self) -> list[Json]:
        return list(self._connection.items(f"{self._route}/files"))

    def _whole(self) -> Json:
        """A list gives less of each."""
        return self._view if "notes" in self._view else self.refresh()._view

    def _identity(self) -> object:
        return self._connection.transport.first_url, self._route


class Dataset(Versioned):
    _collection = "datasets"

    kind = Field[str]()

    def versions(self) -> Sequence[DatasetVersion]:
        """Newest first."""
        return self._project.listing(DatasetVersion, f"{self._route}/versions")

    def version(self, which: int | str = "latest") -> DatasetVersion:
        return Datasets(self._project).version(f"{self.name}@{which}")

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, kind={self.kind!r})"


class Datasets:
    def __init__(self, project: Project) -> None:
        self._project, self._connection = project, project.connection

    def upload(
        self,
        name: str,
        path: str | os.PathLike[str] | None = None,
        *,
        kind: Literal["table", "media"] | None = None,
        description: str = "",
        options: Mapping[str, Any] | None = None,
        base: DatasetVersion | int | str | None = None,
        remove: Sequence[str] = (),
        folder: str = "",
        unpack: bool = True,
        progress: bool | OnSent | None = None,
    ) -> DatasetVersion:
        """Add a version of a file, a folder or an archive here, and wait for its import.

        Called again after an interruption or an OperationFailedError, it sends only what the server lacks. `options`
        say how to read a table. With `base`, the version also has that one's files, but for those in `remove`.
        `progress` is called with the bytes sent and their total; True shows it, which is the default on a terminal.
        """
        if name in ("", ".", "..") or "/" in name:
            raise InvalidInputError(
                f"{name!r} cannot be the name of a dataset: it is empty, . or .., or holds a slash."
            )
        if isinstance(remove, str):
            raise TypeError("`remove` is a list of paths.")
        if base is None and (path is None or remove):
            raise InvalidInputError("`remove` needs a `base`." if remove else "Give `path`, `base` or both.")
        body: Json = {"kind": kind, "description": description, "options": dict(options or {}), "folder": folder}
        body |= {"base": None if base is None else str(base), "remove": list(remove), "unpack": unpack}
        if path is not None:
            local = LocalFiles(Path(path).expanduser())
            if base is None and not folder:
                with suppress(NotFoundError):
                    latest = self.get(name).version()
                    body |= local.leave_out_unchanged(latest._view, latest._files())
            body["upload"] = self._send(local, progress) if local.files else None
        started = self._connection.send("POST", self._project.path("datasets", name, "versions"), json=body)
        result = Operation(self._project, started).wait(progress=False if callable(progress) else progress)
        return self.version(result["dataset"])

    def list(self, *, search: str | None = None, kind: Literal["table", "media"] | None = None) -> Sequence[Dataset]:
        """Newest first."""
        return self._project.listing(Dataset, self._project.path("datasets"), search=search, kind=kind)

    def get(self, name: str) -> Dataset:
        return Dataset(
            self._project, self._connection.get(self._project.path("datasets", addressable("dataset", name)))
        )

    def version(self, reference: str) -> DatasetVersion:
        """NAME@NUMBER, or NAME for its newest."""
        name, is_chosen, which = reference.partition("@")
        parts = addressable("dataset", name), "versions", addressable("version", which) if is_chosen else "latest"
        return DatasetVersion(self._project, self._connection.get(self._project.path("datasets", *parts)))

    def _send(self, local: LocalFiles, progress: bool | OnSent | None) -> str:
        upload = self._connection.send("POST", self._project.path("uploads"), repeatable=True, json=local.announcement)

        def put(number: int, content: bytes, sha256: str) -> None:
            route = self._project.path("uploads", upload["id"], "parts", number)
            self._connection.send("PUT", route, repeatable=True, params={"sha256": sha256}, content=content)

        with shown_sending(progress) as on_sent:
            local.send(upload, put, on_sent)
        return str(upload["id"])
