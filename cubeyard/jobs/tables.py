"""A task's table, from CSV and its kin or from Parquet. Cells stay the text that they were."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from cubeyard.jobs.errors import JobError, listed, quoted
from cubeyard.tables.cells import Row, refuse, rows_of, tidy
from cubeyard.tables.delimited import DelimitedFile
from cubeyard.tables.formats import find_format
from cubeyard.tables.grids import DelimitedGrid
from cubeyard.tables.numerals import is_number
from cubeyard.tables.problems import TableError

__all__ = ["Row", "Table", "tidy"]

_UNREAD = {"excel": "an Excel workbook or a zip archive", "jsonl": "JSON"}


class Table:
    """Each call of `rows` reads the file again, so a table of any length takes little memory."""

    def __init__(self, path: Path, encoding: str = "auto") -> None:
        self._path = _table_file(path)
        with _explained():
            if (format := find_format(self._path)) in _UNREAD:
                raise JobError(f"The data is {_UNREAD[format]}: save it as CSV, or make a dataset of it first.")
            self.is_parquet, self.delimiter = format == "parquet", ","
            if self.is_parquet:
                from cubeyard.tables.duck import parquet_names

                self.header = parquet_names(self._path)
            else:
                file = DelimitedFile(self._path, None if encoding == "auto" else encoding, None, keep_padding=True)
                self._grid, self.delimiter = _with_header(file), file.delimiter
                self.header = self._grid.header
        self.names = [tidy(cell) for cell in self.header]
        if repeated := [name for name, count in Counter(self.names).items() if name and count > 1]:
            raise JobError(f"The table has more than one column named {listed(repeated)}: rename them.")
        for _, note in () if self.is_parquet else self._grid.notes:
            print(note)

    def rows(self) -> Iterator[Row]:
        with _explained():
            if self.is_parquet:
                from cubeyard.tables.duck import parquet_texts

                yield from (Row(line, cells) for line, cells in enumerate(parquet_texts(self._path), 2))
                return
            yield from rows_of(self._grid.batches())
        if line := self._grid.totals_line:
            raise JobError(f"The last row, on line {line}, holds totals, which would be taken for data: remove it.")

    def position(self, name: str, role: str) -> int:
        """`role` says what the column is wanted as, such as "target"."""
        if tidy(name) and tidy(name) in self.names:
            return self.names.index(tidy(name))
        by_folded = {each.casefold(): each for each in self.names if each}
        close = get_close_matches(tidy(name).casefold(), by_folded, n=1, cutoff=0.8)
        guess = f" (did you mean {quoted(by_folded[close[0]])}?)" if close else ""
        columns = listed([each for each in self.names if each])
        raise JobError(f"The table has no {role} column {quoted(name)}{guess}; its columns are {columns}.")

    @contextmanager
    def writer(self, path: Path, added: Sequence[str] = ()) -> Iterator[Callable[[Iterable[str]], object]]:
        """A table with the same header and delimiter, in UTF-8."""
        with path.open("w", encoding="utf-8", newline="") as file:
            # With this line ending, the writer also quotes a cell that holds a lone carriage return.
            write = csv.writer(file, delimiter=self.delimiter, lineterminator="\r\n").writerow
            write([*self.header, *added])
            yield write


def _table_file(path: Path) -> Path:
    """A script may leave its table in a folder."""
    if not path.is_dir():
        return path
    files = sorted(each for each in path.rglob("*") if each.is_file() and not each.name.startswith("."))
    tables = [each for each in files if {".csv", ".tsv", ".parquet"} & set(map(str.lower, each.suffixes))] or files
    if len(tables) != 1:
        names = listed([str(each.relative_to(path)) for each in tables]) or "no file"
        raise JobError(f"The data is a folder with {names}, but must be one table.")
    return tables[0]


def _with_header(file: DelimitedFile) -> DelimitedGrid:
    """A job knows columns by their names, so it takes any first row that holds a word."""
    if (grid := DelimitedGrid(file)).header_line:
        return grid
    first = next(rows_of(file.batches(refuse)))
    if all(map(is_number, first.cells)):
        raise JobError(f"Line {first.line} holds only numbers, but a table must start with its columns' names.")
    return DelimitedGrid(file, first.line)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise JobError(f"{error.message} {error.fix}") from None
