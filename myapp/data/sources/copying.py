"""Streams a source's table or query into a Parquet file. Only for an operation's process, since it loads DuckDB."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cubeyard.tables.options import ReadOptions
from myapp.data.sources.connections.bucket import Bucket
from myapp.data.sources.connections.interface import Connection, Copied
from myapp.data.sources.connections.opening import OnCancel, connect, login_of
from myapp.data.sources.limits import COPY_SECONDS
from myapp.data.sources.models import Source
from myapp.data.sources.statements import Statement, parse_statement
from myapp.errors import InvalidInputError
from myapp.home import Installation


@dataclass(frozen=True)
class Selection:
    """Either `table` or `query`."""

    table: str | None = None
    """`name` or `schema.name`. In a bucket, a file's path or a pattern such as `events/*.parquet`."""
    query: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The values of the query's `:name`s."""
    limit: int | None = None
    """Of rows. 0 gives the columns alone."""
    options: ReadOptions | None = None
    """How to read a bucket's files."""


def copy_to_parquet(
    installation: Installation,
    source: Source,
    selection: Selection,
    target: Path,
    progress: Callable[[int], None] = lambda rows: None,
    on_cancel: OnCancel | None = None,
    seconds: int = COPY_SECONDS,
) -> Copied:
    """Raises a RefusedError whose message names the cause. Hold no transaction meanwhile."""
    if (selection.table is None) == (selection.query is None):
        raise InvalidInputError("Give either a table or a query.")
    with connect(installation, login_of(installation, source), seconds, on_cancel) as connection:
        if isinstance(connection, Bucket):
            connection.prepare_queries(target.parent, selection.options, None)
        statement = _whole(connection, source, selection)
        if selection.limit is not None:
            statement = statement.limited(selection.limit)
        return connection.write_parquet(statement, target, progress)


def _whole(connection: Connection, source: Source, selection: Selection) -> Statement:
    if selection.table is None:
        return parse_statement(selection.query or "", source.kind, selection.parameters)
    if isinstance(connection, Bucket):
        return Statement((f"SELECT * FROM {connection.quote(selection.table)}",))
    return Statement((f"SELECT * FROM {connection.name_in_sql(connection.require_table(selection.table))}",))
