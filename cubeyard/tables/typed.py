"""A table of Parquet files, which state their own types."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import duckdb

from cubeyard.tables.cells import check_width
from cubeyard.tables.duck import exact_path, identifier, literal, parquet_scan, reading_parquet
from cubeyard.tables.options import ReadOptions, TableFile
from cubeyard.tables.parquet import StoredColumn, stored_columns
from cubeyard.tables.problems import TableError
from cubeyard.tables.writing import write_query
from cubeyard.wording import listed, quoted

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class TypedTable:
    def __init__(self, connection: duckdb.DuckDBPyConnection, files: Sequence[TableFile], options: ReadOptions) -> None:
        if options.types or options.missing or options.timezone:
            fix = "Leave out types, missing and time zone."
            raise TableError("A Parquet file states its own types and missing values.", fix)
        self._files, self._row_bytes = files, 1.0
        first: dict[str, StoredColumn] = {}
        for file in files:
            try:
                with reading_parquet():
                    columns = {each.name: each for each in stored_columns(connection, parquet_scan(file.path))}
                    self._row_bytes = max(self._row_bytes, _row_bytes(connection, file.path))
                check_width(len(columns))
                _check_same(columns, first := first or columns, files[0].name)
            except TableError as error:
                raise error.in_file(file.name, is_one_of_many=len(files) > 1) from None
        self._partitions = _partitions(files, {name.lower() for name in first})

    @property
    def source(self) -> str:
        """For a FROM clause."""
        scan = parquet_scan([file.path for file in self._files])
        if not self._partitions:
            return scan
        added = [
            f"[{', '.join(values)}][file_index::BIGINT + 1] AS {identifier(name)}"
            for name, values in self._partitions.items()
        ]
        return f"(SELECT *, {', '.join(added)} FROM {scan})"

    def write(self, target: Path) -> None:
        if len(self._files) > 1 or self._partitions:
            write_query(target, f"FROM {self.source}", self._row_bytes)
        elif not (target.exists() and target.samefile(self._files[0].path)):
            shutil.copyfile(self._files[0].path, target)


def _row_bytes(connection: duckdb.DuckDBPyConnection, path: Path) -> float:
    size = "sum(total_uncompressed_size / greatest(row_group_num_rows, 1) + 16)"
    groups = f"SELECT {size} AS size FROM parquet_metadata({exact_path(path)}) GROUP BY row_group_id"
    ((widest,),) = connection.execute(f"SELECT max(size) FROM ({groups})").fetchall()
    return float(widest or 1)


def _check_same(columns: dict[str, StoredColumn], first: dict[str, StoredColumn], first_name: str) -> None:
    fix = "Give the files of a table the same columns, or make a dataset of each."
    if different := sorted(set(columns) ^ set(first)):
        raise TableError(f"Its columns are not those of {first_name}: only one of them has {listed(different)}.", fix)
    for name, column in columns.items():
        if column.type != first[name].type and '"NULL"' not in (column.sql_type, first[name].sql_type):
            raise TableError(
                f"Its column {quoted(name)} is {column.type}, but {first[name].type} in {first_name}.", fix
            )


def _partitions(files: Sequence[TableFile], taken: set[str]) -> dict[str, list[str]]:
    """Spark and Hive leave a column out of the files, and name folders `year=2025` instead. Gives SQL for each file."""
    named = [dict(re.findall(r"(?:^|(?<=/))([^/=]+)=([^/]*)/", file.name)) for file in files]
    partitions = {}
    for name in named[0]:
        if unquote(name).lower() not in taken and all(name in each for each in named):
            values = [None if each[name] == _NO_PARTITION else unquote(each[name]) for each in named]
            is_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value or "0") and value != "" for value in values)
            kind = "BIGINT" if is_whole else "VARCHAR"
            partitions[unquote(name)] = [f"{'NULL' if value is None else literal(value)}::{kind}" for value in values]
    return partitions
