"""CSV downloads in which users' text stays text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from myapp.rest.downloads import SavedFile

Cell = str | int | float | datetime | None
_SPACES = "\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_LIKE_SIGNS = "\u207a\u207c\u208a\u208c\ufb29\ufe62\ufe63\ufe66\ufe6b\uff0b\uff0d\uff1d\uff20"
"""Some locales also accept these, such as a full-width equals sign."""
FORMULA_PATTERN = f"^([\t\r\n]|[{_SPACES}]*[-=+@{_LIKE_SIGNS}])"
"""Both patterns mean the same to DuckDB."""
NUMBER_PATTERN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_FORMULA, _NUMBER = re.compile(FORMULA_PATTERN), re.compile(NUMBER_PATTERN)
_CHUNK_CHARACTERS = 64 * 1024


class Spreadsheet(SavedFile):
    """`rows` is read after the handler's session has ended, so a generator opens a session of its own."""

    media_type = "text/csv"

    def __init__(self, file_name: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        super().__init__(file_name, csv_chunks(header, rows))


def cell_text(cell: Cell) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe. Numbers such as -1e3 stay."""
    text = "" if cell is None else cell.isoformat() if isinstance(cell, datetime) else str(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_chunks(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # without it, Excel reads UTF-8 in the system's code page
    # Every cell is quoted, so that one holding `;=...` is not split where the semicolon is the separator.
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    writer.writerow(map(cell_text, header))
    for row in rows:
        writer.writerow(map(cell_text, row))
        if buffer.tell() >= _CHUNK_CHARACTERS:
            yield buffer.getvalue().encode(errors="replace")
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode(errors="replace")


def reversible(text: str) -> str:
    """As `cell_text`, but `'=x` gets a second apostrophe, so that `restored` can tell it from `=x`."""
    return f"'{text}" if _hides_a_formula(text) else text


def restored(cell: str) -> str:
    return cell.removeprefix("'") if _hides_a_formula(cell) else cell


def _hides_a_formula(text: str) -> bool:
    return cell_text(bare := text.lstrip("'")) != bare
