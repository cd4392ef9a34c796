"""Rows of cells under a header, as CSV and spreadsheets have them."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cubeyard.tables.cells import (
    Batch,
    Block,
    OnFault,
    Row,
    batches_of,
    check_width,
    refuse,
    rows_of,
    tidy,
    unique_names,
)
from cubeyard.tables.delimited import DelimitedFile, usual_width
from cubeyard.tables.headers import filled, find_header
from cubeyard.tables.numerals import is_number
from cubeyard.tables.problems import SKIP, Choice, TableError
from cubeyard.wording import quoted

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 4_000_000
_TOTAL = re.compile(
    r"\s*((grand )?totals?( général)?|sum|somme|(gesamt)?summe|gesamt(ergebnis)?|[合总總][计計]|итого) ?[:：]?\s*",
    re.IGNORECASE,
)


class Grid:
    def __init__(
        self,
        read: Callable[[OnFault], Iterator[Batch]],
        header_line: int | None,
        delimiter: str = "",
        footer_rows: int | None = None,
    ) -> None:
        """A spreadsheet has no delimiter, and so no row of a wrong length."""
        self._read_all, self._delimiter, self._footer_rows = read, delimiter, footer_rows
        self._footer: list[Row] = []
        self.notes: list[tuple[int | None, str]] = []
        self.totals_line: int | None = None
        """Known once all rows are read."""
        sample = self._sample(header_line or 0)
        at = find_header(sample) if header_line is None else 0 if header_line else None
        if at is None:
            self.header_line, self.header = 0, [""] * usual_width([row.cells for row in sample])
            if header_line is None:
                message = f"Line {sample[0].line} holds values, not names, so the columns are numbered."
                self.notes.append((sample[0].line, f"{message} If it is the header, set the header line to it."))
        else:
            self.header_line, self.header = sample[at].line, self._without_tail(sample[at].cells, sample[at + 1 :])
            for title in sample[:at]:
                self.notes.append((title.line, f"Line {title.line} is taken for a title and skipped: {_cited(title)}"))
            if header_line is None and any(map(is_number, self.header)):
                message = f"Line {self.header_line} is taken for the header, though it holds numbers."
                self.notes.append((self.header_line, f"{message} If it is data, set the header line to 0."))
        check_width(len(self.header))
        self.names = unique_names(given := list(map(tidy, self.header)))
        self.unnamed = {name for name, cell in zip(self.names, given, strict=True) if not cell}
        self.found: dict[str, Any] = {"header_line": self.header_line}
        for name, cell in zip(self.names, given, strict=True):
            if cell and name != cell:
                self.notes.append((self.header_line, f"A further column {quoted(cell)} is named {quoted(name)}."))

    def batches(self, on_fault: OnFault = refuse) -> Iterator[Batch]:
        """Of the rows below the header, each as long as it."""

        def on_fault_below(fault: TableError) -> None:
            if (fault.line or 0) >= self.header_line:
                on_fault(fault)

        last = None
        for batch in self._read(on_fault_below):
            lines, rows = batch
            is_regular = lines[0] > self.header_line and set(map(len, rows)) == {len(self.header)}
            is_regular = is_regular and self.header not in rows
            for last in [batch] if is_regular else batches_of(self._checked(rows_of([batch]), on_fault)):
                yield last
        if last and self.totals_line is None and _ends_with_totals(last.rows):
            self.totals_line = line = last.lines[-1]
            message = f"The last row, on line {line}, seems to hold totals. It is kept as data"
            self.notes.append((line, f"{message}, unless the footer rows are set to {(self._footer_rows or 0) + 1}."))
        skipped = [(row.line, f"Line {row.line} is skipped as a footer: {_cited(row)}") for row in self._footer]
        self.notes += [note for note in skipped if note not in self.notes]

    def blocks(self, on_fault: OnFault) -> Iterator[Block]:
        for lines, rows in self.batches(on_fault):
            yield Block(lines, dict(zip(self.names, zip(*rows, strict=True), strict=True)))

    def _read(self, on_fault: OnFault) -> Iterator[Batch]:
        if not (count := self._footer_rows):
            yield from self._read_all(on_fault)
            return
        lines, rows = list[int](), list[list[str]]()
        for batch in self._read_all(on_fault):
            lines, rows = [*lines, *batch.lines], [*rows, *batch.rows]
            if len(rows) > count:
                yield Batch(lines[:-count], rows[:-count])
                lines, rows = lines[-count:], rows[-count:]
        self._footer = list(map(Row, lines, rows))

    def _checked(self, rows: Iterator[Row], on_fault: OnFault) -> Iterator[Row]:
        width = len(self.header)
        for line, cells in rows:
            if line <= self.header_line:
                continue
            if len(cells) < width or filled(cells[width:]):
                on_fault(self._wrong_length(Row(line, cells)))
            elif cells[:width] == self.header and width > 1:
                on_fault(TableError(f"Line {line} repeats the header.", "Remove it.", line=line, choices=[SKIP]))
            else:
                yield Row(line, cells[:width])

    def _sample(self, header_line: int) -> list[Row]:
        sample, size, faults = list[Row](), 0, list[TableError]()
        for row in rows_of(self._read(lambda fault: None if faults else faults.append(fault))):
            if row.line >= header_line:
                sample.append(row)
                if len(sample) == _SAMPLE_ROWS or (size := size + sum(map(len, row.cells))) > _SAMPLE_CHARACTERS:
                    break
        if faults and (not sample or header_line <= (faults[0].line or 0) < sample[0].line):  # it may be the header
            faults[0].choices.remove(SKIP)
            raise faults[0]
        if header_line and (not sample or sample[0].line != header_line):
            raise TableError(f"No row starts on line {header_line}.", "Name the line that holds the columns' names.")
        if not sample:
            raise TableError("The table is empty.", "Check that it was saved whole.")
        return sample

    def _without_tail(self, header: list[str], below: list[Row]) -> list[str]:
        """A delimiter at the end of the header makes a column only if rows use it: a stray cell there is a fault."""
        width = len(header)
        while self._delimiter and not header[width - 1].strip():
            if any(len(row.cells) == len(header) and row.cells[width - 1].strip() for row in below):
                break
            width -= 1
        return header[:width]

    def _wrong_length(self, row: Row) -> TableError:
        width, has = len(self.header), len(row.cells)
        model = "The header has" if self.header_line else "Most rows have"
        fix = (
            f"Put quotes around cells that hold {quoted(self._delimiter)}." if has > width else "Complete or remove it."
        )
        choices = [SKIP]
        if has > width and row.line <= self.header_line + 2:
            choices.append(Choice(f"Take line {row.line} for the header", {"header_line": row.line}))
        message = f"{model} {width} cell{'s' * (width > 1)} but line {row.line} has {has}."
        return TableError(message, fix, line=row.line, choices=choices)


def _ends_with_totals(rows: Sequence[list[str]]) -> bool:
    """Where it also stands higher up, the word is an ordinary value."""
    at = next((at for at, cell in enumerate(rows[-1]) if cell.strip()), 0)
    return bool(_TOTAL.fullmatch(rows[-1][at])) and not any(_TOTAL.fullmatch(row[at]) for row in rows[:-1])


def _cited(row: Row) -> str:
    return quoted(" ".join(filter(None, map(str.strip, row.cells))))


class DelimitedGrid(Grid):
    def __init__(self, file: DelimitedFile, header_line: int | None = None, footer_rows: int | None = None) -> None:
        self._file = file
        super().__init__(file.batches, header_line, file.delimiter, footer_rows)
        self.found |= {"encoding": file.text.encoding, "delimiter": file.delimiter}
        self.notes[:0] = file.text.notes

    def share_read(self) -> float:
        return self._file.text.share_read
