"""CSV downloads in which users' text stays text when a spreadsheet opens them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from myapp.rest.downloads import SavedFile

Cell = str | int | float | datetime | None
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_CHUNK_CHARACTERS = 64 * 1024


class Spreadsheet(SavedFile):
    """`rows` is read after the handler's session has ended, so a generator opens a session of its own."""

    media_type = "text/csv"

    def __init__(self, file_name: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        super().__init__(file_name, _chunks(header, rows))


def cell_text(cell: Cell) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe. Numbers such as -1e3 stay."""
    text = "" if cell is None else cell.isoformat() if isinstance(cell, datetime) else str(cell)
    start = unicodedata.normalize("NFKC", text.lstrip()[:1])  # some locales also accept a full-width equals sign
    is_formula = start in ("=", "+", "-", "@") or text.startswith(("\t", "\r", "\n"))
    return f"'{text}" if is_formula and not _NUMBER.fullmatch(text) else text


def _chunks(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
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
