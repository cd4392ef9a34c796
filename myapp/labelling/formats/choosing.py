"""The module of each format."""

from collections.abc import Iterator
from typing import Protocol

from myapp.labelling.formats import coco, label_studio, spreadsheet, yolo
from myapp.labelling.formats.shapes import Entry, Export, Import
from myapp.labelling.inputs import Format


class FormatModule(Protocol):
    @property
    def FILE(self) -> str:
        """The one that another tool is pointed at."""

    @property
    def SUFFIXES(self) -> tuple[str, ...]:
        """Of the files that it reads."""

    def read(self, source: Import) -> Iterator[Entry]: ...

    def write(self, export: Export) -> None: ...


FORMAT_MODULES: dict[Format, FormatModule] = {
    "coco": coco,
    "yolo": yolo,
    "csv": spreadsheet,
    "label-studio": label_studio,
}
