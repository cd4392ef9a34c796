"""Rows of cells under a header, as CSV and spreadsheets have them."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from cubeyard.tables.cells import BLOCK_CHARACTERS, Block, OnFault, Row, check_width, refuse, tidy, unique_names
from cubeyard.tables.delimited import DelimitedFile, usual_width
from cubeyard.tables.headers import filled, find_header
from cubeyard.tables.problems import SKIP, Choice, TableError
from cubeyard.wording import quoted

_SAMPLE_ROWS = 200
_TOTAL = re.compile(r"\s*((grand )?totals?|sum|summe|gesamt|[合总總][计計]|итого)[:：]?\s*", re.IGNORECASE)


class Grid:
    def __init__(self, read: Callable[[OnFault], Iterator[Row]], header_line: int | None, delimiter: str = "") -> None:
        """A spreadsheet has no delimiter, and so no row of a wrong length."""
        self._read, self._delimiter = read, delimiter
        self.notes: list[tuple[int | None, str]] = []
        self.totals_line: int | None = None
        """Known once all rows are read."""
        sample = self._sample(header_line or 0)
        at = find_header(sample) if header_line is None else 0 if header_line else None
        if at is None:
            self.header_line, self.header = 0, [""] * usual_width([row.cells for row in sample])
            if header_line is None:
                message = f"Line {sample[0].line} holds values, not names, so the columns are numbered."
                self.notes.append((sample[0].line, f"{message} If it is the header, say so with the header line."))
        else:
            self.header_line, self.header = sample[at].line, self._without_tail(sample[at].cells, sample[at + 1 :])
            for title in sample[:at]:
                text = quoted(" ".join(filter(None, map(str.strip, title.cells))))
                self.notes.append((title.line, f"Line {title.line} is taken for a title and skipped: {text}"))
        check_width(len(self.header))
        self.names = unique_names(given := list(map(tidy, self.header)))
        self.unnamed = {name for name, cell in zip(self.names, given, strict=True) if not cell}
        self.found: dict[str, Any] = {"header_line": self.header_line}
        for name, cell in zip(self.names, given, strict=True):
            if cell and name != cell:
                self.notes.append((self.header_line, f"A further column {quoted(cell)} is named {quoted(name)}."))

    def rows(self, on_fault: OnFault = refuse) -> Iterator[Row]:
        """Those below the header, each as long as it."""
        header, width, totals, last = self.header, len(self.header), list[int](), 0

        def on_fault_below(fault: TableError) -> None:
            if (fault.line or 0) >= self.header_line:
                on_fault(fault)

        for row in self._read(on_fault_below):
            line, cells = row
            if line <= self.header_line:
                continue
            if len(cells) != width:
                if len(cells) < width or filled(cells[width:]):
                    on_fault(self._wrong_length(row))
                    continue
                del cells[width:]
            if cells == header and width > 1:
                on_fault(TableError(f"Line {line} repeats the header.", "Remove it.", line=line, choices=[SKIP]))
                continue
            if last and len(totals) < 2 and _TOTAL.fullmatch(cells[0]):
                totals.append(line)
            last = line
            yield row
        if totals == [last] and self.totals_line is None:  # anywhere else, the word is an ordinary value
            self.totals_line = last
            self.notes.append((last, f"The last row, on line {last}, seems to hold totals. It is kept as data."))

    def blocks(self, on_fault: OnFault) -> Iterator[Block]:
        rows, size, overhead = list[Row](), 0, 4 * len(self.names)
        for row in self.rows(on_fault):
            rows.append(row)
            if (size := size + overhead + len("".join(row.cells))) > BLOCK_CHARACTERS:
                yield self._block(rows)
                rows, size = [], 0
        if rows:
            yield self._block(rows)

    def share_read(self) -> float:
        return 0

    def _block(self, rows: list[Row]) -> Block:
        lines, cells = zip(*rows, strict=True)
        return Block(lines, dict(zip(self.names, zip(*cells, strict=True), strict=True)))

    def _sample(self, header_line: int) -> list[Row]:
        sample, size, faults = list[Row](), 0, list[TableError]()
        for row in self._read(lambda fault: None if faults else faults.append(fault)):
            if row.line >= header_line:
                sample.append(row)
                if len(sample) == _SAMPLE_ROWS or (size := size + sum(map(len, row.cells))) > 4 * BLOCK_CHARACTERS:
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


class DelimitedGrid(Grid):
    def __init__(self, file: DelimitedFile, header_line: int | None = None) -> None:
        self._file = file
        super().__init__(file.rows, header_line, file.delimiter)
        self.found |= {"encoding": file.text.encoding, "delimiter": file.delimiter}
        self.notes[:0] = file.text.notes

    def share_read(self) -> float:
        return self._file.text.share_read
