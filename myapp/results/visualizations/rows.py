"""The CSV behind a confusion matrix, a ROC curve or a table."""

import csv
import io
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from myapp.engine.diagnosis import excerpt
from myapp.runs.unpacking import UnreadableError

MAX_ROWS = 500_000


def rows_of(text: str, header: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. There should be no header, but one that repeats the declared names is passed over."""
    reader = csv.reader(io.StringIO(text, newline=""), strict=True)
    first = True
    try:
        for row in reader:
            if reader.line_num > MAX_ROWS:
                raise UnreadableError(f"The CSV has more than {MAX_ROWS:,} lines.")
            if any(cell.strip() for cell in row):
                if not (first and _plain(row) == _plain(header)):
                    yield reader.line_num, row
                first = False
    except csv.Error as error:
        raise UnreadableError(f"Line {reader.line_num} is not CSV: {error}.") from None


def column_names(output: Mapping[str, Any]) -> list[str] | None:
    """Those of its `schema`."""
    if (schema := output.get("schema")) is None:
        return None
    if not isinstance(schema, list) or not all(isinstance(each, dict) and "name" in each for each in schema):
        raise UnreadableError('`schema` must be a list such as [{"name": "fpr", "type": "NUMBER"}, ...].')
    return [str(each["name"]) for each in schema]


def texts_in(output: Mapping[str, Any], field: str) -> list[str] | None:
    if (values := output.get(field)) is None:
        return None
    if not isinstance(values, list) or not all(isinstance(each, str | bool) for each in values):
        raise UnreadableError(f"`{field}` must be a list of names.")
    return [str(each) for each in values]


def check_width(row: Sequence[str], line: int, names: Sequence[str]) -> None:
    if len(row) != len(names):
        found = "1 value" if len(row) == 1 else f"{len(row)} values"
        raise UnreadableError(
            f"Line {line} has {found}, and should have {len(names)}, separated by commas: {excerpt(', '.join(names))}."
        )


def number_in(cell: str, line: int, what: str) -> float:
    try:
        number = float(cell)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise UnreadableError(f"On line {line}, the {what} {excerpt(cell, 40)!r} is not a finite number.")
    return number


def _plain(names: Sequence[str]) -> list[str]:
    return [name.strip().casefold() for name in names]
