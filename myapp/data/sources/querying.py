"""The SQL console: the first rows of a query, within limits of rows, size and time."""

import re
import time
from collections.abc import Iterator

from cubeyard.tables.results import ColumnType
from myapp.data.operations.failures import OperationError
from myapp.data.operations.work import Work
from myapp.data.sources import limits
from myapp.data.sources.browsing import remember_columns
from myapp.data.sources.connections.bucket import Bucket
from myapp.data.sources.connections.interface import TextRow
from myapp.data.sources.connections.opening import TimeLimitError, connect, login_of
from myapp.data.sources.inputs import SourceQuery
from myapp.data.sources.models import Source
from myapp.data.sources.statements import parse_statement
from myapp.data.sources.views import SourceResult, SourceResultColumn

_TYPES: dict[ColumnType, str] = {
    "json": r"JSON|(STRUCT|MAP).*|.*\]",
    "integer": r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER",
    "float": "FLOAT|DOUBLE",
    "decimal": "DECIMAL.*",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "timestamp": "TIMESTAMP.*",
    "time": "TIME",
    "binary": "BLOB",
}


def run_query(work: Work, source: Source, query: SourceQuery) -> SourceResult:
    statement, files = parse_statement(query.sql, source.kind, query.parameters), None
    login, start = login_of(work.installation, source), time.monotonic()
    work.progress("Running the query")
    try:
        with connect(work.installation, login, query.max_seconds, work.on_cancel) as connection:
            if isinstance(connection, Bucket):
                files = connection.prepare_queries(work.scratch, query.options, limits.CONSOLE_DOWNLOAD_BYTES)
            found = connection.rows(statement)
            rows, cuts = _first(found.values, query.max_rows)
    except TimeLimitError as error:
        advice = "Narrow the query, raise the limit, or save it as a dataset, which may take hours."
        raise OperationError(str(error), advice, code=error.code) from None
    seconds = round(time.monotonic() - start, 3)
    if files:
        with work.installation.database.write() as session:
            for file, columns in files.columns_found.items():
                remember_columns(session, source, file, columns)
    return SourceResult(
        columns=[
            SourceResultColumn(name=name, type=_plain(type_))
            for name, type_ in zip(found.names, found.types(), strict=True)
        ],
        rows=rows,
        is_complete=not cuts,
        notes=cuts + (files.notes if files else []),
        seconds=seconds,
    )


def _first(values: Iterator[TextRow], most: int) -> tuple[list[list[str | None]], list[str]]:
    """With a sentence for each way in which they are less than the whole."""
    rows: list[list[str | None]] = []
    room, longest, has_more = limits.CONSOLE_CHARACTERS, limits.CELL_CHARACTERS, False
    for row in values:
        if has_more := len(rows) == most or room < 0:
            break
        rows.append([cell if cell is None or len(cell) <= longest else f"{cell[:longest]}…" for cell in row])
        room -= sum(len(cell or "") + 4 for cell in rows[-1])
    cuts = [f"These are the first {len(rows):,} rows. Save the query as a dataset to get all."] * has_more
    if any(len(cell or "") > longest for row in rows for cell in row):
        cuts.append(f"Values of more than {longest:,} characters are shortened. A dataset keeps them whole.")
    return rows, cuts


def _plain(type_: str) -> ColumnType:
    return next((name for name, pattern in _TYPES.items() if re.fullmatch(pattern, type_, re.DOTALL)), "text")
