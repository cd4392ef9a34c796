"""What every format is reduced to before its columns get types: cells of text, in blocks."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from cubeyard.tables.problems import TableError

MOST_COLUMNS = 5000
BLOCK_CHARACTERS = 250_000

OnFault = Callable[[TableError], None]
"""Is told of a malformed row, which is left out unless it raises."""


class StoredNumber(str):
    """The file holds it as a number, so its point is a decimal point."""


class StoredText(str):
    """A JSON string: it is never a number, keeps its spaces, and may be empty without being missing."""


class StoredJson(str):
    """A list or an object."""


class Row(NamedTuple):
    line: int
    cells: list[str]


class Batch(NamedTuple):
    """Rows are handled by the thousand wherever they are regular, which is several times faster."""

    lines: Sequence[int]
    rows: Sequence[list[str]]


class Block(NamedTuple):
    lines: Sequence[int]
    columns: dict[str, Sequence[str]]


class CellSource(Protocol):
    """One file. Each call of `blocks` reads it again, so that a table of any length takes little memory."""

    names: list[str]
    """Empty if each row brings its own."""
    unnamed: set[str]
    """Of `names`, those that were made up."""
    found: dict[str, Any]
    """The options that it is read with."""
    notes: list[tuple[int | None, str]]

    def blocks(self, on_fault: OnFault) -> Iterator[Block]: ...

    def share_read(self) -> float: ...


def tidy(text: str) -> str:
    """Names and categories that look the same are the same."""
    visible = text.replace("\ufeff", "").replace("\u200b", "").replace("\0", "")
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def unique_names(names: Iterable[str]) -> list[str]:
    """Also apart from letter case, which SQL does not tell apart."""
    wanted = list(names)
    reserved, taken, unique = {name.lower() for name in wanted}, set[str](), []
    for position, name in enumerate(wanted, 1):
        stem, number = name or f"column_{position}", 1
        free = stem
        while free.lower() in taken or (free != name and free.lower() in reserved):
            free = f"{stem}_{(number := number + 1)}"
        taken.add(free.lower())
        unique.append(free)
    return unique


def check_width(count: int) -> None:
    if count > MOST_COLUMNS:
        raise TableError(f"The table has more than {MOST_COLUMNS:,} columns.", "Split it, or turn columns into rows.")


def rows_of(batches: Iterable[Batch]) -> Iterator[Row]:
    for batch in batches:
        yield from map(Row, *batch)


def batches_of(rows: Iterable[Row]) -> Iterator[Batch]:
    lines, cells, size = list[int](), list[list[str]](), 0
    try:
        for row in rows:
            lines.append(row.line)
            cells.append(row.cells)
            if (size := size + len(row.cells) + len("".join(row.cells))) > BLOCK_CHARACTERS:
                yield Batch(lines, cells)
                lines, cells, size = [], [], 0
    except TableError:
        if lines:  # one of these may have an earlier fault
            yield Batch(lines, cells)
        raise
    if lines:
        yield Batch(lines, cells)


def refuse(error: TableError) -> None:
    raise error from None
