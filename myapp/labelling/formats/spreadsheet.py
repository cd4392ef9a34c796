"""CSV with a row for each annotation. No cell is a formula, and reading undoes what sees to that."""

import math
from collections.abc import Iterator, Mapping

from cubeyard.tables.cells import rows_of
from cubeyard.tables.delimited import DelimitedFile
from cubeyard.tables.formats import find_format
from cubeyard.tables.grids import DelimitedGrid
from cubeyard.tables.numerals import MARKS, is_doubtful, is_missing, read_number
from cubeyard.tables.options import CellType, ReadOptions
from cubeyard.tables.problems import Choice, TableError
from myapp.engine.diagnosis import excerpt
from myapp.labelling.annotations import Task
from myapp.labelling.formats.documents import MalformedError, StatedMark, parsed
from myapp.labelling.formats.shapes import Entry, Export, Finding, Import, Labelled
from myapp.rest.spreadsheets import Cell, csv_chunks, restored, reversible

FILE = "annotations.csv"
SUFFIXES = (".csv", ".tsv")
_SHAPES: dict[Task, tuple[str, ...]] = {
    "classes": (),
    "boxes": ("x", "y", "width", "height"),
    "spans": ("start", "end"),
}
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_MARKS = ("source", "service", "model", "score")
_NUMBERS = ("row", *_SHAPES["boxes"], *_SHAPES["spans"], *_CORNERS, "score")
_OTHER_NAMES = {
    "file": ("filename", "filepath", "path", "image", "imagepath", "audio"),
    "label": ("class", "category"),
}
_Cells = dict[str, str]


def write(export: Export) -> None:
    header = _header(export)
    rows = ([row.get(name) for name in header] for item in export.items for row in _rows_of(export, item))
    with (export.folder / FILE).open("wb") as file:
        file.writelines(csv_chunks(header, rows))


def options_of(export: Export) -> ReadOptions:
    """With which the written file is read as a table, so that a label such as 007 or NA stays what it is."""
    numbers: Mapping[str, CellType] = {"row": "integer", "start": "integer", "end": "integer", "score": "float"}
    types = {name: numbers.get(name, "text") for name in _header(export)}
    return ReadOptions(format="csv", encoding="utf-8", delimiter=",", header_line=1, decimal="point", types=types)


def _header(export: Export) -> list[str]:
    subject = ["row" if export.is_table else "file", *["text"] * (export.medium == "text")]
    return [*subject, "label", *_SHAPES[export.task], *["quote"] * (export.task == "spans"), *_MARKS]


def _rows_of(export: Export, item: Labelled) -> Iterator[dict[str, Cell]]:
    """An item without annotations has one row without a label."""
    subject: dict[str, Cell] = {"row": item.number, "file": item.path, "text": item.text}
    rows = [] if item.annotations else [{**subject, "source": "person"}]
    for each in item.annotations:
        row = {**subject, "label": export.name_of(each), "source": each["source"], "score": each.get("score")}
        row |= {"service": each.get("service"), "model": each.get("model")}
        row |= zip(_SHAPES[export.task], each.get("box") or each.get("span") or (), strict=True)
        if "span" in each:
            row["quote"] = (item.text or "")[slice(*each["span"])]
        rows.append(row)
    for row in rows:
        yield {name: reversible(cell) if isinstance(cell, str) else cell for name, cell in row.items()}


def read(source: Import) -> Iterator[Entry]:
    """Raises TableError."""
    entries: dict[object, Entry] = {}
    for name, path in source.files.items():
        try:
            if find_format(path) != "csv":
                raise TableError("It is no CSV file.", "Save it as one.")
            file = DelimitedFile(path, source.options.encoding, source.options.delimiter)
            _Table(source, name, DelimitedGrid(file, source.options.header_line, source.options.footer_rows)).add_to(
                entries
            )
        except TableError as error:
            error.file, error.message = name, f"{name}: {error.message}"
            raise
    return iter(entries.values())


class _Table:
    def __init__(self, source: Import, name: str, grid: DelimitedGrid) -> None:
        self._source, self._name, self._grid = source, name, grid
        plain = ["".join(filter(str.isalnum, each.lower())) for each in grid.names]
        self._columns = {name: position for position, name in reversed(list(enumerate(plain)))}
        for usual, others in _OTHER_NAMES.items():
            if found := next((each for each in (usual, *others) if each in self._columns), None):
                self._columns[usual] = self._columns[found]
        has_corners = source.task == "boxes" and self._columns.keys() >= set(_CORNERS)
        self._shape = _CORNERS if has_corners else _SHAPES[source.task]
        missing = [f"`{each}`" for each in ("label", *self._shape) if each not in self._columns]
        missing += [] if self._columns.keys() & {"file", "row", "text"} else ["`file`, `row` or `text`"]
        if missing:
            has = excerpt(", ".join(grid.names))
            raise TableError(f"It has no column {' and no '.join(missing)}. Its columns: {has}.", "Rename them.")
        self._decimal = source.options.decimal or self._find_decimal()

    def add_to(self, entries: dict[object, Entry]) -> None:
        for line, cells in self._rows(report=True):
            place, row = f"{self._name}, line {line}", self._whole_number(cells.get("row", ""))
            file, text = cells.get("file", ""), cells.get("text") or None
            names = [file, file.strip()] if file else []
            entry = entries.get(key := (file, row, text)) or Entry(place, names, row, text)
            try:
                if label := cells["label"].strip():
                    entry.findings.append(self._finding(place, label, cells))
                elif not cells.get("source", "").strip() or any(cells[each].strip() for each in self._shape):
                    raise MalformedError("It has no label.")
            except MalformedError as error:
                self._source.spoil(entry, place, str(error))
            entries[key] = entry

    def _rows(self, *, report: bool = False) -> Iterator[tuple[int, _Cells]]:
        def on_fault(error: TableError) -> None:
            if self._source.options.bad_rows != "skip":  # whose row it is cannot be known, and so which item is spoilt
                raise error
            if report:
                self._source.problems.add(f"{self._name}, line {error.line}", error.message)

        for line, cells in rows_of(self._grid.batches(on_fault)):
            yield line, {name: restored(cells[position]) for name, position in self._columns.items()}

    def _find_decimal(self) -> str:
        """By the first number that only one mark can read."""
        doubt = None
        for line, cells in self._rows():
            for cell in (cells[name] for name in _NUMBERS if name in cells):
                readings = {mark: number for mark in MARKS if (number := read_number(cell, mark)) is not None}
                if len(readings) == 1:
                    return next(iter(readings))
                if len(set(readings.values())) > 1 and is_doubtful(cell, self._grid.found["delimiter"]):
                    doubt = doubt or (line, cell)
        if doubt is None:
            return "point"
        raise TableError(
            f"On line {doubt[0]}, {doubt[1]!r} is one number with a decimal point and another with a decimal comma.",
            "Choose one with the option `decimal`.",
            line=doubt[0],
            choices=[Choice(f"Decimal {mark}", {"decimal": mark}) for mark in MARKS],
        )

    def _finding(self, place: str, label: str, cells: _Cells) -> Finding:
        stated: dict[str, object] = {name: cells[name].strip() or None for name in _MARKS if name in cells}
        stated["score"] = None if is_missing(cells.get("score", "")) else self._number(cells, "score")
        if isinstance(said := stated.get("source"), str):
            stated["source"] = said.lower()
        mark, shape = parsed(StatedMark, stated).as_mark(), [self._number(cells, name) for name in self._shape]
        if self._source.task == "spans":
            if not all(each.is_integer() for each in shape):
                raise MalformedError("Its start and end must be whole numbers.")
            return Finding(place, label, mark, span=list(map(int, shape)), quote=cells.get("quote"))
        if self._shape == _CORNERS:
            shape[2:] = shape[2] - shape[0], shape[3] - shape[1]
        return Finding(place, label, mark, box=shape or None)

    def _number(self, cells: _Cells, name: str) -> float:
        if (number := read_number(cells[name], self._decimal)) is None or not math.isfinite(number):
            raise MalformedError(f"Its `{name}` is {excerpt(cells[name], 40)!r}, which is no number.")
        return number

    def _whole_number(self, cell: str) -> int | None:
        number = read_number(cell, self._decimal)
        return int(number) if number is not None and number.is_integer() else None
