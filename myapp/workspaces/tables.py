"""Reads the start of a CSV or TSV file. Cells stay the text that they are."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

MAX_ROWS = 200
MAX_COLUMNS = 200
_DELIMITERS = ",\t;|"
_EXCEL_HINT = re.compile(r"sep=([\t,;|:^~])(?:\r\n|\r|\n)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"\d,\d")


class Table(NamedTuple):
    preamble: list[str]
    """Titles and comments above the header."""
    columns: list[str]
    rows: list[list[str]]
    truncated: bool
    is_regular: bool
    """Whether it has several columns and rows, all of one width."""


def read_table(text: str, *, complete: bool, prefer_tabs: bool = False) -> Table | None:
    """The first row that is no title names the columns. None if there is no row."""
    delimiters = "\t" + _DELIMITERS if prefer_tabs else _DELIMITERS
    if hint := _EXCEL_HINT.match(text):
        text, delimiters = text[hint.end() :], hint[1]
    elif not prefer_tabs and text.count(",") == len(_DECIMAL_COMMA.findall(text)):
        delimiters = delimiters[1:] + "," if any(other in text for other in delimiters[1:]) else delimiters
    readings = [_rows(text, delimiter, complete=complete) for delimiter in delimiters]
    rows, has_more = max(readings, key=lambda reading: _regularity(reading[0]))
    if not rows:
        return None
    is_regular = len(rows) > 2 and _regularity(rows) == 1
    titles = _count_titles(rows)
    preamble, rows = [row[0] for row in rows[:titles]], rows[titles:]
    width = max(map(len, rows))
    padded = [(row + [""] * (min(width, MAX_COLUMNS) - len(row)))[:MAX_COLUMNS] for row in rows]
    return Table(preamble, padded[0], padded[1:], has_more or width > MAX_COLUMNS, is_regular)


def _count_titles(rows: list[list[str]]) -> int:
    """Lone cells above a wider table. A spreadsheet pads them, but `a,` may well be a header."""
    for number, row in enumerate(rows):
        if any(row[1:]) or len(row) == 2:
            return number if _regularity(rows[number:]) > 0.5 else 0
    return 0


def _rows(text: str, delimiter: str, *, complete: bool) -> tuple[list[list[str]], bool]:
    rows: list[list[str]] = []
    header = text.partition("\n")[0]
    is_spaced = 0 < header.count(f"{delimiter} ") == header.count(delimiter)  # as typed by hand: `a, "b"`
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=is_spaced)
    with suppress(csv.Error):  # a cell beyond the module's limit
        for row in islice((row for row in reader if len(row) > 1 or "".join(row).strip()), MAX_ROWS + 2):
            rows.append(row)  # one by one, to keep those before a fault
        if complete and len(rows) <= MAX_ROWS + 1:
            return rows, False
        return rows[:-1], True  # the last may be cut
    return rows, True


def _regularity(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest width, if that is more than one."""
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if width > 1:
        return count / len(rows) * (1 if len(rows[0]) > 1 else 0.9)
    return 0.01 if rows and all(len(row) == 1 for row in rows) else 0
