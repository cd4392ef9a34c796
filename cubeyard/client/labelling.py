"""A project's labelling projects. Labels go by their names here, and by their ids in the API."""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

from cubeyard.client.dataset_files import LocalFiles
from cubeyard.client.datasets import Datasets, DatasetVersion
from cubeyard.client.errors import InvalidInputError, NotFoundError
from cubeyard.client.operations import Operation
from cubeyard.client.records import Field, Instant, Project, Record, addressable
from cubeyard.client.services import Service
from cubeyard.client.transport import Json

_Format = Literal["coco", "yolo", "csv", "label-studio"]
_Annotations = Sequence[str | Mapping[str, Any]]


class LabellingItem(Record):
    """A change raises ConflictError if someone else has changed the item since it was read."""

    number = Field[int]()
    path = Field[str | None]()
    width = Field[int | None]()
    height = Field[int | None]()
    state = Field[str]()
    prelabelled = Field[bool]()
    labeller = Field[str | None]()
    reviewer = Field[str | None]()
    comment = Field[str]()

    def __init__(self, labelling: "LabellingProject", view: Json, *, is_whole: bool = True) -> None:
        super().__init__(labelling._project, view)
        self._labelling, self._is_whole = labelling, is_whole

    @property
    def text(self) -> str | None:
        if not self._is_whole and self._view["text"] is not None:  # a list gives only its start
            self._view["text"], self._is_whole = self._connection.get(self._route)["text"], True
        text: str | None = self._view["text"]
        return text

    @property
    def annotations(self) -> list[Json]:
        """Each has `label` and `source`, and where it applies `box`, `span`, `service`, `model` and `score`."""
        return [
            {name: value for name, value in each.items() if value is not None}
            | {"label": self._labelling._label("id", each["label"])["name"]}
            for each in self._view["annotations"]
        ]

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route)
        return self

    def label(self, annotations: str | _Annotations) -> Self:
        """A class is its name. A box or a span is a mapping with `label`, and `box` or `span`."""
        return self._change("PUT", "annotations", annotations=self._written(annotations))

    def skip(self, comment: str = "") -> Self:
        return self._change("POST", "skip", comment=comment)

    def accept(self, corrected: str | _Annotations | None = None) -> Self:
        annotations = None if corrected is None else self._written(corrected)
        return self._change("POST", "review", verdict="accept", annotations=annotations)

    def send_back(self, comment: str) -> Self:
        return self._change("POST", "review", verdict="return", comment=comment)

    def __repr__(self) -> str:
        return f"LabellingItem({self.number}, path={self.path!r}, state={self.state!r})"

    @property
    def _route(self) -> str:
        return f"{self._labelling._route}/items/{self.number}"

    def _change(self, method: str, verb: str, **body: object) -> Self:
        body["revision"] = self._view["revision"]
        self._view = self._connection.send(method, f"{self._route}/{verb}", json=body)
        return self

    def _written(self, annotations: str | _Annotations) -> list[Json]:
        given = [annotations] if isinstance(annotations, str) else annotations
        return [
            {name: each[name] for name in ("box", "span") if name in each}
            | {"label": self._labelling._label("name", each["label"])["id"]}
            for each in ({"label": each} if isinstance(each, str) else each for each in given)
        ]

    def _identity(self) -> object:
        return self._connection.transport.first_url, self._route


class LabellingProject(Record):
    name = Field[str]()
    instructions = Field[str]()
    dataset = Field[str]()
    task = Field[str]()
    medium = Field[str]()
    several = Field[bool]()
    labels = Field[list[Json]]()
    counts = Field[dict[str, int]]()
    left_out = Field[list[str]]()
    created_at = Instant[datetime]()

    @property
    def url(self) -> str:
        return self._project.page("labelling", self.name)

    def refresh(self) -> Self:
        self._view = self._connection.get(self._route)
        return self

    def progress(self) -> Json:
        """`counts` by state, and what is done by `labels` and by `people`."""
        found = self._connection.get(f"{self._route}/progress")
        return found | {
            "labels": [each | {"label": self._label("id", each["label"])["name"]} for each in found["labels"]]
        }

    def add_label(self, name: str, *, colour: str | None = None, key: str | None = None) -> Self:
        body = {"name": name, "colour": colour, "key": key}
        self._view = self._connection.send("POST", f"{self._route}/labels", json=body)
        return self

    def rename_label(self, name: str, to: str) -> Self:
        route = f"{self._route}/labels/{self._label('name', name)['id']}"
        self._view = self._connection.send("PATCH", route, repeatable=True, json={"name": to})
        return self

    def items(
        self, *, state: str | None = None, label: str | None = None, prelabelled: bool | None = None
    ) -> Sequence[LabellingItem]:
        label_id = None if label is None else self._label("name", label)["id"]
        return self._project.listing(
            lambda _, view: LabellingItem(self, view, is_whole=False),
            f"{self._route}/items",
            state=state,
            label=label_id,
            prelabelled=prelabelled,
        )

    def item(self, number: int) -> LabellingItem:
        return LabellingItem(self, self._connection.get(f"{self._route}/items/{number:d}"))

    def claim(self, queue: Literal["label", "review"] = "label", *, count: int = 1) -> list[LabellingItem]:
        """Items that nobody else is handed for ten minutes. Empty if none is left."""
        body = {"queue": queue, "count": count}
        claimed = self._connection.send("POST", f"{self._route}/claims", repeatable=True, json=body)
        return [LabellingItem(self, each) for each in claimed["items"]]

    def prelabel(
        self,
        service: Service | str,
        *,
        threshold: float | None = None,
        names: Mapping[Any, str] | None = None,
        again: bool = False,
        limit: int | None = None,
        path: str = "predict",
    ) -> Json:
        """Waits, and gives `items`, `annotations`, `model`, `problem_count` and `problems`."""
        name = service if isinstance(service, str) else service.name
        by_class = {str(each): label for each, label in (names or {}).items()}
        body = {"service": name, "threshold": threshold, "names": by_class, "again": again, "limit": limit}
        return self._done("prelabels", body | {"path": path})

    def import_labels(
        self,
        format: _Format,
        source: str | os.PathLike[str] | None = None,
        *,
        dataset: DatasetVersion | str | None = None,
        path: str | None = None,
        overwrite: bool = False,
        add_labels: bool = True,
        options: Mapping[str, Any] | None = None,
    ) -> Json:
        """From a file, folder or archive here, or from a dataset. The result's `problems` say what was not taken."""
        if (source is None) == (dataset is None):
            raise InvalidInputError("Give either a file or folder here, or `dataset`, as the place of the labels.")
        body: Json = {"format": format, "path": path, "overwrite": overwrite, "add_labels": add_labels}
        if source is None:
            body["dataset"] = str(dataset)
        else:
            body["upload"] = Datasets(self._project)._send(LocalFiles(Path(source).expanduser()), None)
        return self._done("imports", body | {"options": dict(options or {})})

    def export(
        self, format: _Format, dataset: str | None = None, *, include: Literal["accepted", "done", "all"] = "done"
    ) -> DatasetVersion:
        """`all` adds what a model has pre-labelled, marked as the model's."""
        result = self._done("exports", {"format": format, "dataset": dataset, "include": include})
        return Datasets(self._project).version(result["dataset"])

    def delete(self) -> None:
        """With all its labels. Its dataset and its exports stay."""
        self._connection.send("DELETE", self._route)

    def __repr__(self) -> str:
        return f"LabellingProject({self.name!r}, task={self.task!r}, dataset={self.dataset!r})"

    @property
    def _route(self) -> str:
        return self._project.path("labelling-projects", self.name)

    def _done(self, what: str, body: Json) -> Json:
        result = Operation(self._project, self._connection.send("POST", f"{self._route}/{what}", json=body)).wait()
        self.refresh()
        return result

    def _label(self, field: str, value: object) -> Json:
        """One that is not known may have been added since this was read."""
        if all(each[field] != value for each in self.labels):
            self.refresh()
        if label := next((each for each in self.labels if each[field] == value), None):
            return label
        raise NotFoundError(f"The labelling project {self.name} has no label {value!r}.")

    def _identity(self) -> object:
        return self._connection.transport.first_url, self._route


class LabellingProjects:
    def __init__(self, project: Project) -> None:
        self._project, self._connection = project, project.connection

    def create(
        self,
        name: str,
        dataset: DatasetVersion | str,
        task: Literal["classes", "boxes", "spans"],
        labels: Sequence[str | Mapping[str, str]] = (),
        *,
        several: bool = False,
        medium: Literal["image", "text", "audio"] | None = None,
        text_column: str | None = None,
        instructions: str = "",
    ) -> LabellingProject:
        """Waits until its items are listed. A label is its name, or a mapping with `name`, `colour` and `key`."""
        if isinstance(labels, str):
            raise TypeError("`labels` is a list of names.")
        body: Json = {"name": name, "dataset": str(dataset), "task": task, "several": several, "medium": medium}
        body |= {"text_column": text_column, "instructions": instructions}
        body["labels"] = [{"name": each} if isinstance(each, str) else dict(each) for each in labels]
        made = self._connection.send("POST", self._project.path("labelling-projects"), json=body)
        Operation(self._project, self._connection.get(self._project.path("operations", made["operation"]))).wait()
        return self.get(name)

    def get(self, name: str) -> LabellingProject:
        route = self._project.path("labelling-projects", addressable("labelling project", name))
        return LabellingProject(self._project, self._connection.get(route))

    def list(self, *, search: str | None = None) -> Sequence[LabellingProject]:
        """Newest first."""
        return self._project.listing(LabellingProject, self._project.path("labelling-projects"), search=search)
