"""A table whose files do not state its types. It is read twice: to find them, and to convert its cells."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import compress

from cubeyard.tables.cells import Block, CellSource, check_width, tidy, unique_names
from cubeyard.tables.converting import convert_cells
from cubeyard.tables.deciding import Decisions, Reading
from cubeyard.tables.delimited import DelimitedFile
from cubeyard.tables.evidence import Evidence
from cubeyard.tables.grids import DelimitedGrid
from cubeyard.tables.json_lines import JsonLines
from cubeyard.tables.options import Format, ReadOptions, TableFile
from cubeyard.tables.problems import SKIP, TableError
from cubeyard.tables.results import ReadNote, TableColumn
from cubeyard.wording import listed, quoted

Progress = Callable[[float], None]
MOST_NOTES = 100


class UntypedTable:
    def __init__(self, files: Sequence[tuple[TableFile, Format]], options: ReadOptions) -> None:
        self._files, self._options = files, options
        self._first: CellSource | None = None
        self._evidence: dict[str, Evidence] = {}
        self._delimiters: set[str | None] = set()
        self._file_notes: list[ReadNote] = []
        self._column_notes: list[ReadNote] = []
        self._fault_notes: list[ReadNote] = []
        self.readings: dict[str, Reading] = {}
        self.skipped_rows = self.examined_rows = 0
        self.is_examined_whole = True

    def examine(self, progress: Progress, most_cells: int | None = None) -> None:
        """Goes beyond `most_cells` only for what may settle an ambiguity."""
        types, cells = self._options.types or {}, 0
        for file, block in self._blocks(progress):
            for name, column in block.columns.items():
                if name not in self._evidence:
                    self._evidence[name] = Evidence(is_typed=name in types)
                    check_width(len(self._evidence))
                self._evidence[name].add(column, block.lines, file)
            self.examined_rows += len(block.lines)
            if most_cells and (cells := cells + len(block.lines) * len(block.columns)) > most_cells:
                try:
                    self._decide()
                except TableError:
                    continue
                self.is_examined_whole = False
                return
        self._decide()

    @property
    def columns(self) -> list[TableColumn]:
        names = unique_names(map(tidy, self.readings))
        return [
            TableColumn(name=name, type=each.type) for name, each in zip(names, self.readings.values(), strict=True)
        ]

    @property
    def read_as(self) -> ReadOptions:
        return self._options.model_copy(
            update={"format": self._files[0][1], **(self._first.found if self._first else {})}
        )

    @property
    def notes(self) -> list[ReadNote]:
        faults = sorted(self._fault_notes, key=lambda note: (note.file or "", note.line or 0))
        notes = [*self._file_notes[:MOST_NOTES], *self._column_notes[:MOST_NOTES], *faults]
        if (more := self.skipped_rows - len(self._fault_notes)) > 0:
            notes.append(ReadNote(message=f"{more:,} more malformed rows are skipped."))
        return notes

    def converted(self, progress: Progress) -> Iterator[list[Sequence[str | None]]]:
        """Blocks of rows, column by column."""
        for file, block in self._blocks(progress):
            columns, faults = list[Sequence[str | None]](), dict[int, TableError]()
            for name, reading in self.readings.items():
                cells = block.columns.get(name) or [""] * len(block.lines)
                values, misfits = convert_cells(cells, reading)
                columns.append(values)
                for line, cell in zip(block.lines, cells, strict=True) if misfits else ():
                    if cell in misfits:
                        faults.setdefault(line, _misfit(name, reading, cell, line))
            if faults:
                for line in sorted(faults):
                    self._on_fault(file, faults[line])
                columns = [list(compress(each, (line not in faults for line in block.lines))) for each in columns]
            yield columns

    def _decide(self) -> None:
        assert self._first is not None
        found = {name: Evidence(is_typed=False) for name in self._first.names} | self._evidence
        kept = {name: each for name, each in found.items() if not (each.is_empty and name in self._first.unnamed)}
        if not kept:
            raise TableError("The table is empty.", "Check that it was saved whole.")
        check_typed_names(self._options, list(kept))
        try:
            decisions = Decisions(kept, self._options, self._delimiters)
        except TableError as error:
            name, error.file = error.file or "", None
            raise error.in_file(name, is_one_of_many=len(self._files) > 1) from None
        self.readings, self._column_notes = decisions.readings, decisions.notes

    def _blocks(self, progress: Progress) -> Iterator[tuple[str, Block]]:
        self.skipped_rows, self._fault_notes, self._file_notes = 0, [], []
        sizes = [file.path.stat().st_size + 1 for file, _ in self._files]
        done, total = 0, sum(sizes)
        for at, (file, format) in enumerate(self._files):
            with self._about(file.name):
                source = self._open(file, format) if at else self._first or self._open(file, format)
                self._first = self._first or source
                self._delimiters.add(source.found.get("delimiter"))
                _check_same_columns(source, self._first, self._files[0][0].name)
                told = self._tell(file.name, source, 0)
                for block in source.blocks(lambda fault, name=file.name: self._on_fault(name, fault)):  # type: ignore[misc]
                    yield file.name, self._without_markers(block)
                    progress((done + source.share_read() * sizes[at]) / total)
                self._tell(file.name, source, told)
            done += sizes[at]

    def _open(self, file: TableFile, format: Format) -> CellSource:
        options = self._options
        if format == "excel":
            from cubeyard.tables.workbooks import SheetGrid

            return SheetGrid(file.path, options)
        if format == "jsonl":
            return JsonLines(file.path, options)
        delimited = DelimitedFile(file.path, options.encoding, options.delimiter)
        return DelimitedGrid(delimited, options.header_line, options.footer_rows)

    def _tell(self, file: str, source: CellSource, start: int) -> int:
        self._file_notes += [ReadNote(message=text, file=file, line=line) for line, text in source.notes[start:]]
        return len(source.notes)

    def _without_markers(self, block: Block) -> Block:
        if markers := {marker.strip() for marker in self._options.missing or ()}:
            for name, cells in block.columns.items():
                block.columns[name] = ["" if cell.strip() in markers else cell for cell in cells]
        return block

    def _on_fault(self, file: str, fault: TableError) -> None:
        if self._options.bad_rows != "skip":
            raise fault.in_file(file, is_one_of_many=len(self._files) > 1) from None
        self.skipped_rows += 1
        if self.skipped_rows <= MOST_NOTES:
            self._fault_notes.append(ReadNote(message=f"{fault.message} It is skipped.", file=file, line=fault.line))

    @contextmanager
    def _about(self, file: str) -> Iterator[None]:
        try:
            yield
        except TableError as error:
            raise error.in_file(file, is_one_of_many=len(self._files) > 1) from None


def check_typed_names(options: ReadOptions, names: list[str]) -> None:
    for name in options.types or ():
        if name not in names:
            close = get_close_matches(name, names, n=1)
            fix = f"Did you mean {quoted(close[0])}?" if close else f"Its columns are {listed(names)}."
            raise TableError(f"A type is given for {quoted(name)}, but the table has no such column.", fix)


def _check_same_columns(source: CellSource, first: CellSource, first_name: str) -> None:
    if bool(source.names) != bool(first.names):
        raise TableError(f"Of this file and {first_name}, only one is JSON Lines.", "Make a dataset of each.")
    if different := sorted(set(source.names) ^ set(first.names)):
        message = f"Its columns are not those of {first_name}: only one of them has {listed(different)}."
        raise TableError(message, "Give the files of a table the same columns, or make a dataset of each.")


def _misfit(name: str, reading: Reading, cell: str, line: int) -> TableError:
    message = f"In column {quoted(name)}, {quoted(cell.strip())} on line {line} is not of the type {reading.type}."
    return TableError(message, "Correct or empty that cell.", line=line, choices=[SKIP])
