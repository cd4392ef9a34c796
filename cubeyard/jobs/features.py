"""Decides what a table's columns are to a model: amounts, categories, or nothing to learn from."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from cubeyard.jobs.errors import JobError, listed, quoted
from cubeyard.jobs.tables import Row, Table, tidy
from cubeyard.tables.numerals import is_missing, is_number

_SAMPLE_ROWS = 2000
_FEWEST_ROWS_TO_TELL = 20
_WHOLE_WITH_FRACTION = re.compile(r"(-?\d+)[.,]00?")
_CODE = re.compile(r"0\d+")
_IDENTIFIER = re.compile(r"(?i:(?:^|[\W_])(?:id|index))$|[a-z]I[dD]$|^Unnamed: \d+$|(?:编号|序号)$")


class Feature(NamedTuple):
    name: str
    kind: Literal["number", "category"]


def category(cell: str) -> str:
    """pandas writes 1 as 1.0 once its column has a gap, and both are the same class."""
    text = tidy(cell)
    return match[1] if (match := _WHOLE_WITH_FRACTION.fullmatch(text)) else text


def present_cells(rows: Sequence[Row], position: int) -> list[str]:
    """Enough of a column to judge it by, from its whole length."""
    cells = [row.cells[position] for row in rows if not is_missing(row.cells[position])]
    return [cell.strip() for cell in cells[:: len(cells) // _SAMPLE_ROWS + 1]]


def holds_amounts(cells: Sequence[str]) -> bool:
    """A few words among many different numbers are slips to report. They do not make the numbers categories."""
    numbers = [cell for cell in cells if is_number(cell)]
    if not numbers or any(map(_CODE.fullmatch, numbers)):
        return False
    return len(numbers) == len(cells) or (len(numbers) >= 0.9 * len(cells) and len(set(numbers)) > 10)


def choose_features(
    table: Table, rows: Sequence[Row], target: int, wanted: Sequence[str], ignore: Sequence[str], codes: Sequence[str]
) -> list[Feature]:
    named = list(dict.fromkeys(table.position(name, "feature") for name in wanted))
    ignored = {table.position(name, "ignored") for name in ignore}
    categorical = {table.position(name, "categorical") for name in codes}
    if target in named:
        raise JobError(f"{quoted(table.names[target])} is the target, so it cannot also be a feature.")
    features = []
    for position in named or range(len(table.names)):
        if position == target or position in ignored:
            continue
        name, cells = table.names[position], present_cells(rows, position)
        is_amount = position not in categorical and holds_amounts(cells)
        if not name:
            print(f"Column {position + 1} is left out: it has no name.")
        elif not cells:
            print(f"Column {quoted(name)} is left out: it has no values.")
        elif not named and position not in categorical and _names_rows(name, cells, is_amount):
            print(f"Column {quoted(name)} is left out: it only names the rows. List it in Feature columns to use it.")
        else:
            features.append(Feature(name, "number" if is_amount else "category"))
    if not features:
        raise JobError(f"No column is left to learn {quoted(table.names[target])} from: add some, or ignore fewer.")
    for kind, heading in (("number", "Numeric"), ("category", "Categorical")):
        if names := [feature.name for feature in features if feature.kind == kind]:
            print(f"{heading} features: {listed(names)}")
    return features


def _names_rows(name: str, cells: Sequence[str], is_amount: bool) -> bool:
    is_unique = len(cells) >= _FEWEST_ROWS_TO_TELL and len(set(cells)) == len(cells)
    return is_unique and (not is_amount or bool(_IDENTIFIER.search(name)))
