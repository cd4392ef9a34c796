"""Reads CSV and its kin as people save them. Cells stay the text that they were."""

import csv
import gzip
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cubeyard.jobs.errors import JobError, first_line, listed, quoted
from cubeyard.jobs.table_text import find_encoding, open_text, table_file

# In order of preference: commas also stand in numbers and prose, so they must fit better than the others to win.
_DELIMITERS = "\t;|,"
_SAMPLE_LINES = 200
_CELL_CHARACTERS = 16 * 1024 * 1024
_UNDECODED = re.compile("[\udc80-\udcff]")
_TOTAL = re.compile(r"\s*((grand )?totals?|sum|summe|gesamt|[合总總][计計]|итого)[:：]?\s*", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table:
    """Each call of `rows` reads the file again, so a table of any length takes little memory."""

    def __init__(self, path: Path, encoding: str = "auto") -> None:
        csv.field_size_limit(_CELL_CHARACTERS)
        self._path = table_file(path)
        with _unpacking():
            self.encoding = find_encoding(self._path, encoding)
        sample = list(islice(self._lines(), _SAMPLE_LINES))
        self.delimiter = max(_DELIMITERS, key=lambda each: _shape(sample, each).agreement)
        width = _shape(sample, self.delimiter).width
        self._header_line, self.header = self._find_header(width)
        self.names = [tidy(cell) for cell in self.header]
        if repeated := [name for name, count in Counter(self.names).items() if name and count > 1]:
            raise JobError(f"The table has more than one column named {listed(repeated)}: rename them.")

    def rows(self) -> Iterator[Row]:
        width, totals, last = len(self.header), list[int](), 0
        for row in self._records():
            if row.line <= self._header_line:
                continue
            if len(row.cells) < width or (len(row.cells) > width and _filled(row.cells[width:])):
                fix = f"put quotes around cells that hold {quoted(self.delimiter)}"
                raise JobError(
                    f"The header has {width} cells but line {row.line} has {len(row.cells)}: "
                    f"{fix if len(row.cells) > width else 'complete or remove that line'}."
                )
            if row.cells == self.header:
                raise JobError(f"Line {row.line} repeats the header: remove it.")
            yield row if len(row.cells) == width else Row(row.line, row.cells[:width])
            if len(totals) < 2 and last and _TOTAL.fullmatch(row.cells[0]):
                totals.append(row.line)
            last = row.line
        if totals == [last]:  # anywhere else, the word is an ordinary value
            raise JobError(f"The last row, on line {last}, holds totals, which would be taken for data: remove it.")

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

    def _find_header(self, width: int) -> Row:
        for row in self._records():
            is_title = _filled(row.cells) * 2 <= width and (width > 2 or len(row.cells) < width)
            if is_title or (len(row.cells) < width and row.cells[0].startswith("#")):
                print(f"Line {row.line} is taken for a title and skipped: {quoted(self.delimiter.join(row.cells))}")
                continue
            counts_up = row.cells == [str(number) for number in range(len(row.cells))]
            if not counts_up and all(map(_PLAIN_NUMBER.fullmatch, row.cells)):
                raise JobError(f"Line {row.line} holds only numbers, but a table must start with its columns' names.")
            return row if _filled(row.cells[width:]) else Row(row.line, row.cells[:width])
        raise JobError("The table is empty: check that the task before this one wrote it.")

    def _records(self) -> Iterator[Row]:
        reader = csv.reader(self._lines(), delimiter=self.delimiter, strict=True)
        line = 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise JobError(f"A cell on line {line} is too long, or its quote is never closed.") from None
            raise JobError(
                f"A quoted cell on line {line} is not closed, or goes on after its quote: double each quote inside it."
            ) from None

    def _lines(self) -> Iterator[str]:
        with _unpacking(), open_text(self._path, self.encoding) as file:
            for number, line in enumerate(file, 1):
                if "\0" in line:
                    raise JobError(f"Line {number} holds a NUL character, so the file is damaged or is not text.")
                if _UNDECODED.search(line):
                    raise JobError(f"Line {number} is not {self.encoding} text: save it as UTF-8, or set Encoding.")
                is_excel_hint = number == 1 and re.fullmatch(r'"?sep=."?\s*', line)
                yield "\n" if is_excel_hint or line.rstrip("\r\n") == "\x1a" else line


def tidy(text: str) -> str:
    """Names and categories that look the same are the same."""
    return unicodedata.normalize("NFC", " ".join(text.replace("\ufeff", "").replace("\u200b", "").split()))


class _Shape(NamedTuple):
    width: int
    agreement: float
    """The share of rows that have that width, if it is more than one."""


def _shape(sample: list[str], delimiter: str) -> _Shape:
    try:
        widths = Counter(len(cells) for cells in csv.reader(sample, delimiter=delimiter) if _filled(cells))
    except csv.Error:
        widths = Counter()
    if not widths:
        return _Shape(1, 0)
    width, count = widths.most_common(1)[0]
    return _Shape(width, count / widths.total() if width > 1 else -0.5 * (delimiter != ","))


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise JobError(f"The data is a damaged gzip file: {first_line(error)}.") from None
    except UnicodeError as error:
        raise JobError(f"The data cannot be decoded ({first_line(error)}): save it as UTF-8.") from None
