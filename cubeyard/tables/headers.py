"""Finds the row that names the columns, below any titles, or finds that there is none."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from cubeyard.tables.cells import Row
from cubeyard.tables.dates import read_moments, read_time
from cubeyard.tables.delimited import usual_width
from cubeyard.tables.numerals import is_missing, is_number

_MOST_TITLES = 50
_ROWS_BELOW = 30
_YEAR = re.compile(r"\s*(19|20)\d\d\s*")


def find_header(sample: Sequence[Row]) -> int | None:
    """Its place in the sample."""
    width = usual_width([row.cells for row in sample])
    full = max(filled(row.cells) for row in sample if len(row.cells) == width)
    first = _after_titles(sample, width, full)
    if narrow := _width_beside_remark(sample, first):
        first = _after_titles(sample, width, narrow)
    for at in range(first + 1, min(len(sample), _MOST_TITLES)):
        if _ends_preamble(sample, at):
            return at
    if not _is_data(sample, first):
        return first
    return first - 1 if first else None  # what looked like a title is a header with gaps, or one that is too short


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _after_titles(sample: Sequence[Row], width: int, full: int) -> int:
    return next((at for at, row in enumerate(sample) if not _is_title(row.cells, width, full)), 0)


def _width_beside_remark(sample: Sequence[Row], at: int) -> int | None:
    """The table's, if the row is one of its rows and is fuller only by something that was written beside it."""
    if not at or sample[at].line > sample[at - 1].line + 1:
        return None
    places, below = _places(sample[at - 1]), sample[at + 1 :]
    alike = sum(_places(row) == places for row in below)
    is_one_of_them = len(places) > 1 and alike * 2 >= len(below) > 0 and not places & _contrasts(sample, at).keys()
    return len(places) if is_one_of_them else None


def _places(row: Row) -> set[int]:
    return {place for place, cell in enumerate(row.cells) if cell.strip()}


def _is_title(cells: list[str], width: int, full: int) -> bool:
    if len(cells) != width and cells[0].startswith(("#", "//")):
        return True
    if cells[0].rstrip().endswith((":", "：")) and filled(cells) <= 2 < full:
        return True
    return filled(cells) * 2 <= full and (full > 2 or len(cells) < width or bool(cells[0].strip()))


def _ends_preamble(sample: Sequence[Row], at: int) -> bool:
    """Details of an export, or names of groups of columns, are too wide for titles. Names above values follow them."""
    row, above = sample[at], sample[:at]
    if any(_kind(cell) not in ("word", None) for cell in row.cells):
        return False
    below = sample[at + 1 : at + 1 + _ROWS_BELOW]
    if below and filled(row.cells) > usual_width([each.cells for each in below]) == len(above[-1].cells):
        return False  # a malformed row, which has to be reported
    named = _contrasts(sample, at)
    if _holds_stray_words(row, named, above, below):
        return False
    spacing = min((after.line - before.line for before, after in pairwise(below)), default=1)
    is_set_apart = row.line > above[-1].line + spacing and not any("\n" in cell for cell in above[-1].cells)
    if all(filled(each.cells) < filled(row.cells) for each in above):
        return bool(named) or (
            is_set_apart and all(each.cells[0].strip() and filled(each.cells) <= 2 for each in above)
        )
    if not named:
        return False
    has_data = any(
        _kind(each.cells[place]) == named[place] for each in above for place in named if place < len(each.cells)
    )
    return is_set_apart and not has_data and filled(row.cells) >= max(filled(each.cells) for each in above)


def _holds_stray_words(row: Row, named: dict[int, str], above: Sequence[Row], below: Sequence[Row]) -> bool:
    """Such as `unknown` among numbers: they come again, or one alone stands under a header with an unnamed index."""
    others = [each.cells for each in below if each.cells != row.cells]
    if named and all(any(cells[place : place + 1] == [row.cells[place]] for cells in others) for place in named):
        return True
    index, *names = above[-1].cells
    return len(named) == 1 and not index.strip() and filled(names) == len(row.cells) - 1 > 1


def _is_data(sample: Sequence[Row], at: int) -> bool:
    cells = sample[at].cells
    values = [cell.strip() for cell in cells if _kind(cell) not in ("word", None)]
    start = int(len(values) < len(cells) and len(values) > 4 and values[0] == "1")
    if not values or (len(values) > 1 and values == [str(start + number) for number in range(len(values))]):
        return False  # columns are often numbered, as pandas does
    if all(map(_YEAR.fullmatch, values)):
        places = [place for place, cell in enumerate(cells) if _YEAR.fullmatch(cell)]
        below = [cell for place in places for cell in _below(sample, at, place)]
        if sum(1 for cell in below if _YEAR.fullmatch(cell)) * 2 <= len(below):
            return False
    return not _contrasts(sample, at)


def _contrasts(sample: Sequence[Row], at: int) -> dict[int, str]:
    """The places where the row differs in kind from the values below it, and their kind."""
    found = {}
    for place, cell in enumerate(sample[at].cells[:200]):
        kinds = Counter(filter(None, map(_kind, _below(sample, at, place))))
        for kind, count in kinds.most_common(1):
            if kind != "word" and count >= 0.8 * kinds.total() and _kind(cell) not in (kind, None):
                found[place] = kind
    return found


def _below(sample: Sequence[Row], at: int, place: int) -> list[str]:
    return [row.cells[place] for row in sample[at + 1 : at + 1 + _ROWS_BELOW] if place < len(row.cells)]


def _kind(cell: str) -> str | None:
    return "word" if len(cell) > 64 else _short_kind(cell)


@lru_cache(4096)
def _short_kind(cell: str) -> str | None:
    if is_missing(cell):
        return None
    if is_number(cell) and any(map(str.isdigit, cell)):
        return "number"
    return "moment" if read_moments(cell) or read_time(cell) else "word"
