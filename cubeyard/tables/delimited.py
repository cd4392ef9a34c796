"""Splits the lines of CSV and its kin into cells, which stay the text that they were."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cubeyard.tables.cells import Batch, OnFault, Row, batches_of
from cubeyard.tables.numerals import is_number, read_numeral
from cubeyard.tables.problems import SKIP, TableError
from cubeyard.tables.text import LONGEST_LINE, TextFile

# In order of preference: commas also stand in numbers and prose, so they must fit better than the others to win.
_DELIMITERS = "\t;|,"
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 1_000_000
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[\s,;]*', re.IGNORECASE)


class DelimitedFile:
    def __init__(self, path: Path, encoding: str | None, delimiter: str | None, *, keep_padding: bool = False) -> None:
        csv.field_size_limit(LONGEST_LINE)
        self.text, self._keep_padding = TextFile(path, encoding), keep_padding
        sample, size = list[str](), 0
        for line in self.text.lines(lambda fault: None):
            sample.append(line)
            if len(sample) == _SAMPLE_LINES or (size := size + len(line)) > _SAMPLE_CHARACTERS:
                break
        self._hint = _EXCEL_HINT.fullmatch(sample[0]) if sample else None
        self.delimiter = delimiter or (self._hint[1] if self._hint else _find_delimiter(sample))

    def batches(self, on_fault: OnFault) -> Iterator[Batch]:
        """Of the rows that hold anything, each with the line on which it starts."""
        chunks, number = filter(None, self.text.chunks(on_fault)), 1

        def carefully(waiting: deque[str]) -> Iterator[Row]:
            """Until a row ends where a chunk does."""
            nonlocal number
            taken = list[str]()

            def feed() -> Iterator[str]:
                while waiting:
                    taken.append(waiting.popleft())
                    yield taken[-1]
                    if taken and not waiting:
                        waiting.extend(next(chunks, ()))

            while waiting:
                try:
                    for cells in self._parse(feed()):
                        if any(map(str.strip, cells)):
                            yield Row(number, cells)
                        number += len(taken)
                        taken.clear()
                except csv.Error as error:
                    if mended := self._read_loosely(taken[0]):
                        yield Row(number, mended)
                    else:
                        on_fault(_bad_quote(number, is_too_long="field limit" in str(error)))
                    waiting.extendleft(reversed(taken[1:]))  # an open quote has swallowed these
                    taken.clear()
                    number += 1

        for lines in chunks:
            if number == 1 and self._hint:
                lines[0] = "\n"
            try:
                rows = list(self._parse(lines))
            except csv.Error:
                rows = []
            if len(rows) == len(lines) and all(map(str.strip, map("".join, rows))):
                yield Batch(range(number, number := number + len(rows)), rows)
            else:
                yield from batches_of(carefully(deque(lines)))

    def _parse(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=not self._keep_padding, strict=True)

    def _read_loosely(self, line: str) -> list[str] | None:
        """Habits beyond the standard: spaces after a quoted cell, `\\"` inside one, and TSV that quotes nothing."""
        unpadded = re.sub(rf'" +(?={re.escape(self.delimiter)}|\s*$)', '"', line)
        for attempt in (unpadded, unpadded.replace('\\"', '""')):
            with suppress(csv.Error):
                return next(csv.reader([attempt], delimiter=self.delimiter, skipinitialspace=True, strict=True))
        return line.rstrip("\r\n").split("\t") if self.delimiter == "\t" else None


def _bad_quote(line: int, *, is_too_long: bool) -> TableError:
    if is_too_long:
        message = f"A cell on line {line} is too long, or its quote is never closed."
    else:
        message = f"A quoted cell on line {line} is not closed, or goes on after its quote."
    return TableError(message, "Close it, and double each quote inside it.", line=line, choices=[SKIP])


def _find_delimiter(sample: list[str]) -> str:
    fits = {each: _fit(sample, each) for each in _DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    first, *rest = [line for line in sample if line.strip()] or [""]
    if "," not in first and any("," in line for line in rest) and all(read_numeral(line, "comma") for line in rest):
        return "|"  # one column of numbers with decimal commas
    if "," not in first and best == "," and _is_prose(rest):
        return "|"  # one column, whose commas nobody had to quote
    return best if fits[best] > 0 else ","


def _is_prose(lines: list[str]) -> bool:
    """Each comma has a space after it, and no number stands between commas."""
    parted = [line.split(",") for line in lines if "," in line]
    if not parted or any("|" in line or re.search(r'(^|, )"', line) for line in lines):
        return False
    return all(all(cell.startswith(" ") for cell in cells[1:]) and not any(map(is_number, cells)) for cells in parted)


def _fit(sample: list[str], delimiter: str) -> float:
    """How many rows agree on a width. One in which another delimiter is left over counts half."""
    try:
        rows = [
            row for row in csv.reader(sample, delimiter=delimiter, skipinitialspace=True) if any(map(str.strip, row))
        ]
    except csv.Error:
        return 0
    width = usual_width(rows)
    others = re.compile(f"[{_DELIMITERS.replace(delimiter, '')}]")
    fitting = (row for row in rows if len(row) == width > 1)
    return sum(0.5 if any(others.search(cell) and not is_number(cell) for cell in row) else 1 for row in fitting)


def usual_width(rows: list[list[str]]) -> int:
    """Titles may outnumber the rows of a short table, so single cells at the top have no vote."""
    start = next((at for at, row in enumerate(rows[:-1]) if len(row) > 1), 0)
    widths = Counter(map(len, rows[start:]))
    return max(widths, key=widths.__getitem__, default=1)
