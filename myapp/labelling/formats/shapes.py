"""What every format's writer is given, and what every reader gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cubeyard.tables.options import ReadOptions
from myapp.labelling.annotations import Annotation, Label, Mark, Medium, Task
from myapp.labelling.problems import Problems


class Labelled(NamedTuple):
    number: int
    path: str | None
    width: int | None
    height: int | None
    text: str | None
    annotations: list[Annotation]


@dataclass(frozen=True)
class Export:
    name: str
    task: Task
    medium: Medium
    several: bool
    is_table: bool
    labels: Mapping[int, Label]
    """By id, in the label set's order."""
    items: Iterator[Labelled]
    folder: Path
    moved: dict[str, str] = field(default_factory=dict)
    """The writer notes here where it needs an item's file, unless that is its own path."""

    def name_of(self, annotation: Annotation) -> str:
        return self.labels[annotation["label"]]["name"]


@dataclass(frozen=True)
class Finding:
    """An annotation as a file or a model states it."""

    place: str
    label: str
    mark: Mark
    box: list[float] | None = None
    is_relative: bool = False
    """The box is in fractions of the image."""
    span: list[int] | None = None
    quote: str | None = None
    """What the span is said to cover."""


@dataclass
class Entry:
    """All that a file says of one item."""

    place: str
    names: list[str] = field(default_factory=list)
    """Paths that may be its file's, the likeliest first."""
    row: int | None = None
    text: str | None = None
    size: tuple[float, float] | None = None
    findings: list[Finding] = field(default_factory=list)
    is_spoilt: bool = False
    """Part of it was malformed. The rest would pass for all that there is, so none of it is taken."""


@dataclass
class Import:
    task: Task
    files: Mapping[str, Path]
    """Those that the reader wants, by their paths."""
    options: ReadOptions
    problems: Problems = field(default_factory=Problems)
    labels: list[str] = field(default_factory=list)
    """The reader notes here the label set that the files declare."""

    def spoil(self, entry: Entry, place: str, message: str) -> None:
        entry.is_spoilt = True
        self.problems.add(place, f"{message} Its item is left as it was.")
