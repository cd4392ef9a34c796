"""Turns a stream of rows into Parquet by way of the disk, so that memory does not grow with their number."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import orjson

from cubeyard.tables.cells import unique_names
from cubeyard.tables.duck import connect, exact_path, identifier, literal, parquet_scan
from myapp.data.sources.connections.interface import ANY_DECIMAL, Copied, Rows, SourceError
from myapp.engine.diagnosis import excerpt

_MOST_DIGITS = 38
_ROW_GROUP_BYTES = 24 << 20


def write_rows(rows: Rows, target: Path, progress: Callable[[int], None]) -> Copied:
    with TemporaryDirectory(prefix="rows-", dir=target.parent) as folder:
        spool, count, longest = Path(folder, "rows.jsonl"), 0, 0
        with spool.open("wb") as stream:
            for count, row in enumerate(rows.values, 1):
                longest = max(longest, stream.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)))
                if count % 2000 == 0:
                    progress(count)
        progress(count)
        scan = (
            f"read_json({exact_path(spool)}, format = 'newline_delimited', records = false, hive_partitioning = false, "
            f"columns = {{cells: 'VARCHAR[]'}}, maximum_object_size = {max(2 * longest, 4 << 20)})"
        )
        width = spool.stat().st_size // max(count, 1) + 16 * len(rows.names)
        # DuckDB works on 2,048 rows at a time, however wide they are.
        memory_mb = 256 + (8 * (width * min(count, 2048) + longest) >> 20)
        with connect(Path(folder), memory_mb=memory_mb, threads=1) as db:
            writer = _Writer(db, scan, unique_names(rows.names), rows.types())
            writer.write(target, max(2048, min(122_880, _ROW_GROUP_BYTES // width)))
            return Copied(count, types_in(db, target), writer.notes)


def types_in(db: duckdb.DuckDBPyConnection, parquet: Path) -> dict[str, str]:
    return {name: type_ for name, type_, *_ in db.execute(f"DESCRIBE FROM {parquet_scan(parquet)}").fetchall()}


class _Writer:
    def __init__(self, db: duckdb.DuckDBPyConnection, scan: str, names: list[str], types: list[str]) -> None:
        self._db, self._scan, self._names, self._types = db, scan, names, list(types)
        self.notes: list[str] = []

    def write(self, target: Path, group_rows: int) -> None:
        """The values nearly always fit their types, so they are examined only once that has failed."""
        try:
            self._measure_decimals()
            try:
                self._copy(target, group_rows)
            except (duckdb.ConversionException, duckdb.InvalidInputException):
                self._find_misfits()
                self._copy(target, group_rows)
        except duckdb.OutOfMemoryException:
            raise SourceError("Its rows are too wide to be copied. Leave out the columns with large values.") from None

    def _copy(self, target: Path, group_rows: int) -> None:
        columns = ", ".join(f"{self._cast(index)} AS {identifier(name)}" for index, name in enumerate(self._names))
        options = f"FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {group_rows}"
        self._db.execute(f"COPY (SELECT {columns} FROM {self._scan}) TO {literal(str(target))} ({options})")

    def _cast(self, index: int) -> str:
        cell, type_ = f"cells[{index + 1}]", self._types[index]
        if type_ == "BLOB":
            return f"unhex({cell})"
        if type_.endswith("[]"):  # one of several dimensions is made to fail, or its inner lists would become texts
            return f"CAST(CAST(regexp_replace({cell}, '^\\[\\[', '?') AS JSON) AS {type_})"
        return f"CAST({cell} AS {type_})"

    def _measure_decimals(self) -> None:
        for index in (index for index, type_ in enumerate(self._types) if type_ == ANY_DECIMAL):
            digits = (f"max(length(split_part(ltrim(cells[{index + 1}], '-0'), '.', {part})))" for part in (1, 2))
            ((whole, scale),) = self._db.execute(f"SELECT {', '.join(digits)} FROM {self._scan}").fetchall()
            if (whole or 0) + (scale or 0) <= _MOST_DIGITS:
                self._types[index] = f"DECIMAL({_MOST_DIGITS},{scale or 0})"
            else:
                self._keep_as_text(index, f"its numbers need more than {_MOST_DIGITS} digits")

    def _find_misfits(self) -> None:
        indexes = range(len(self._names))
        first = (f"any_value(cells[{index + 1}]) FILTER (TRY({self._cast(index)}) IS NULL)" for index in indexes)
        for index, value in enumerate(self._db.execute(f"SELECT {', '.join(first)} FROM {self._scan}").fetchall()[0]):
            if value is not None:
                self._keep_as_text(index, f"{excerpt(value, 40)!r} does not fit the type {self._types[index]}")

    def _keep_as_text(self, index: int, reason: str) -> None:
        self._types[index] = "VARCHAR"
        self.notes.append(f"The column {self._names[index]!r} is kept as text, because {reason}.")
