"""Reads a table's columns as numbers, with a decimal point or a decimal comma."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice

from cubeyard.jobs.errors import JobError, quoted
from cubeyard.jobs.tables import Row, Table
from cubeyard.tables.numerals import MARKS, is_doubtful, is_missing, is_number, read_number

_LARGEST = 3.4e38  # trees compute in 32 bits
_SAMPLE_ROWS = 1000
_OTHER = {"point": "comma", "comma": "point"}


class Numerals:
    """Reads a table's numbers. `1,234` has two readings, so each column's mark is settled first, by its other cells."""

    def __init__(self, table: Table, decimal: str) -> None:
        self._table, decimal = table, "point" if table.is_parquet else decimal
        if decimal != "auto":
            self._marks: list[str | None] = [decimal] * len(table.names)
            self.usual_mark = decimal
            return
        sample = [row.cells for row in islice(table.rows(), _SAMPLE_ROWS)]
        own = [_evident_mark(cells[position] for cells in sample) for position in range(len(table.names))]
        evident = set(filter(None, own))
        shared = evident.pop() if len(evident) == 1 else None
        self._marks = [mark or shared for mark in own]
        self.usual_mark = shared or "point"

    def column(self, rows: Sequence[Row], position: int, fix: str = "correct or empty that cell") -> list[float]:
        """A missing value is NaN."""
        mark = self._marks[position] or _evident_mark(row.cells[position] for row in rows)
        self._marks[position] = mark
        return [self._read(row, position, mark, fix) for row in rows]

    def _read(self, row: Row, position: int, mark: str | None, fix: str) -> float:
        cell = row.cells[position]
        value = read_number(cell, mark or "point")
        if value is None:
            if is_missing(cell):
                return math.nan
            if is_number(cell):
                usual = mark or "point"
                problem = f"has a decimal {_OTHER[usual]} where a {usual} is expected: use one, or set Decimal mark"
            else:
                problem = f"is not a number: {fix}"
        elif abs(value) > _LARGEST:
            problem = "is too large to learn from: correct or empty that cell"
        elif mark is None and self._is_doubtful(cell, value):
            problem = "can be read with a decimal point or a decimal comma: set Decimal mark"
        else:
            return value
        raise JobError(f"{quoted(cell)} in column {quoted(self._table.names[position])} on line {row.line} {problem}.")

    def _is_doubtful(self, cell: str, value: float) -> bool:
        return is_doubtful(cell, self._table.delimiter) and read_number(cell, "comma") not in (None, value)


def _evident_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that has only one reading, in a column that is mostly numbers."""
    found, numbers, others = None, 0, 0
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in MARKS if read_number(cell, mark) is not None]
            found = found or (marks[0] if len(marks) == 1 else None)
            numbers, others = numbers + bool(marks), others + (not marks)
    return found if numbers > others else None
