"""Reads the columns and rows of Parquet files."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from pydantic import JsonValue

from cubeyard.tables.duck import connect, identifier, parquet_scan, reading_parquet
from cubeyard.tables.results import FIRST_ROWS, ColumnType
from cubeyard.tables.values import json_value

_ZONED = "TIMESTAMP WITH TIME ZONE"
_TYPES: dict[str, ColumnType] = {
    "BOOLEAN": "boolean",
    "FLOAT": "float",
    "DOUBLE": "float",
    "DATE": "date",
    "TIME": "time",
    "BLOB": "binary",
    "JSON": "json",
    "VARIANT": "json",
}


class StoredColumn(NamedTuple):
    name: str
    sql_type: str

    @property
    def type(self) -> ColumnType:
        if self.sql_type.endswith("]") or self.sql_type.startswith(("STRUCT", "MAP", "UNION")):
            return "json"
        if self.sql_type.endswith(("INT", "INTEGER")):
            return "integer"
        if self.sql_type.startswith("DECIMAL"):
            return "integer" if self.sql_type.endswith(",0)") else "decimal"
        return "timestamp" if self.sql_type.startswith("TIMESTAMP") else _TYPES.get(self.sql_type, "text")

    @property
    def fetched(self) -> str:
        """An expression whose values Python can hold."""
        name = identifier(self.name)
        if self.sql_type == "FLOAT":  # widened as it is, 0.1 would show as 0.10000000149
            return f"{name}::VARCHAR::DOUBLE"
        casts = {"json": f"to_json({name})", "text": f"{name}::VARCHAR", "timestamp": f"{name}::TIMESTAMP"}
        return casts.get(self.type, name)

    def as_json(self, value: Any) -> JsonValue:
        if self.sql_type == _ZONED and isinstance(value, datetime):
            return json_value(value.replace(tzinfo=UTC))
        return json_value(json.loads(value) if self.type == "json" and value is not None else value)


def read_rows(path: Path | Sequence[Path], offset: int = 0, limit: int = FIRST_ROWS) -> list[list[JsonValue]]:
    with reading_parquet(), connect() as connection:
        return fetch_rows(connection, parquet_scan(path), offset, limit)


def stored_columns(connection: duckdb.DuckDBPyConnection, source: str) -> list[StoredColumn]:
    """`source` is what stands after FROM."""
    return [StoredColumn(name, kind) for name, kind, *_ in connection.execute(f"DESCRIBE FROM {source}").fetchall()]


def fetch_rows(connection: duckdb.DuckDBPyConnection, source: str, offset: int, limit: int) -> list[list[JsonValue]]:
    columns = stored_columns(connection, source)
    page = f"FROM {source} LIMIT {int(limit)} OFFSET {int(offset)}"
    rows = connection.execute(f"SELECT {', '.join(each.fetched for each in columns)} FROM ({page})").fetchall()
    return [[column.as_json(value) for column, value in zip(columns, row, strict=True)] for row in rows]
