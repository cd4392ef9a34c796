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
_EXCEL_HINT = re.compile(r"sep=(.)(?:\r\n|\r|\n)", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"\d,\d")


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[str]]
    truncated: bool
    is_regular: bool
    """Whether it has several columns and rows, all of one width."""


def read_table(text: str, *, complete: bool, prefer_tabs: bool = False) -> Table | None:
    """The first row names the columns. None if there is no row."""
    delimiters = "\t" + _DELIMITERS if prefer_tabs else _DELIMITERS
    if hint := _EXCEL_HINT.match(text):
        text, delimiters = text[hint.end() :], hint[1] if hint[1] != '"' else delimiters
    elif not prefer_tabs and text.count(",") == len(_DECIMAL_COMMA.findall(text)):
        delimiters = delimiters[1:] + "," if any(other in text for other in delimiters[1:]) else delimiters
    readings = [_rows(text, delimiter, complete=complete) for delimiter in delimiters]
    rows, has_more = max(readings, key=lambda reading: _regularity(reading[0]))
    if not rows:
        return None
    width = max(map(len, rows))
    padded = [(row + [""] * (min(width, MAX_COLUMNS) - len(row)))[:MAX_COLUMNS] for row in rows]
    is_regular = len(rows) > 2 and _regularity(rows) == 1
    return Table(padded[0], padded[1:], has_more or width > MAX_COLUMNS, is_regular)


def _rows(text: str, delimiter: str, *, complete: bool) -> tuple[list[list[str]], bool]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a cell beyond the module's limit
        for row in islice(filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)), MAX_ROWS + 2):
            rows.append(row)  # one by one, to keep those before a fault
        if complete and len(rows) <= MAX_ROWS + 1:
            return rows, False
        return rows[:-1], True  # the last may be cut
    return rows, True


def _regularity(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest width, if that is more than one."""
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if width > 1:
        return count / len(rows) * (1 if len(rows[0]) > 1 else 0.5)
    return 0.01 if rows and all(len(row) == 1 for row in rows) else 0
