"""DuckDB's SQL over a bucket's files. They are fetched first, so the query itself runs with no way out."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from cubeyard.tables import reading
from cubeyard.tables.duck import connect, identifier, literal, parquet_scan
from cubeyard.tables.options import ReadOptions, TableFile, is_table_name
from myapp.data.operations.failures import explaining_tables
from myapp.data.sources.connections.bucket import Bucket
from myapp.data.sources.connections.interface import Copied, Rows, SourceError, Table, TextRow
from myapp.data.sources.limits import QUERIED_FILES, SCANNED_OBJECTS
from myapp.data.sources.spooling import types_in
from myapp.data.sources.statements import Statement
from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError, TooLargeError

_TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree", "repeat")
_HOW_TO_NAME = "Name a file of the source in quotes, as in FROM 'sales/2025.csv' or FROM 'events/*.parquet'."


@contextmanager
def open_queries(
    bucket: Bucket, scratch: Path, options: ReadOptions | None, most_bytes: int | None
) -> Iterator["BucketQueries"]:
    with TemporaryDirectory(prefix="bucket-", dir=scratch) as folder, connect(Path(folder), memory_mb=512) as db:
        db.execute(f"SET allowed_directories = [{literal(f'{folder}/')}]")
        for setting in ("python_enable_replacements", "enable_external_access"):
            db.execute(f"SET {setting} = false")
        db.execute("SET lock_configuration = true")
        yield BucketQueries(bucket, db, Path(folder), options, most_bytes)


class BucketQueries:
    def __init__(
        self,
        bucket: Bucket,
        db: duckdb.DuckDBPyConnection,
        folder: Path,
        options: ReadOptions | None,
        most_bytes: int | None,
    ) -> None:
        self._bucket, self._db, self._folder, self._options = bucket, db, folder, options
        self._most_bytes, self._bytes = most_bytes, 0
        self._views: dict[str, str] = {}
        self.notes: list[str] = []
        self.columns_found: dict[Table, dict[str, str]] = {}
        """Of the files that were read alone."""

    def rows(self, statement: Statement) -> Rows:
        with _explained():
            text = f"({self._prepare(statement)}\n)"
            described = self._db.execute(f"DESCRIBE FROM {text}", statement.values).fetchall()
            names, types = ([row[index] for row in described] for index in (0, 1))
            cells = ", ".join(_as_text(f"#{number}", type_) for number, type_ in enumerate(types, 1))
            self._db.execute(f"SELECT {cells} FROM {text}", statement.values)
        return Rows(names, self._fetch(), lambda: types)

    def write_parquet(self, statement: Statement, target: Path) -> Copied:
        made = self._folder / "result.parquet"
        with _explained():
            text = f"({self._prepare(statement)}\n)"
            described = self._db.execute(f"DESCRIBE FROM {text}", statement.values).fetchall()
            cells = ", ".join(_storable(name, type_) for name, type_, *_ in described)
            copy = f"COPY (SELECT {cells} FROM {text}) TO {literal(str(made))} (FORMAT parquet, COMPRESSION zstd)"
            ((count,),) = self._db.execute(copy, statement.values).fetchall()
            copied = Copied(count, types_in(self._db, made), self.notes)
        made.replace(target)
        return copied

    def interrupt(self) -> None:
        self._db.interrupt()

    def _fetch(self) -> Iterator[TextRow]:
        with _explained():
            while batch := self._db.fetchmany(256):
                yield from batch

    def _prepare(self, statement: Statement) -> str:
        text = statement.text(lambda number, _: f"${number} ")
        parsed = json.loads(self._db.execute("SELECT json_serialize_sql(?)", [text]).fetchall()[0][0])
        if parsed["error"] and parsed["error_type"] == "parser":
            raise SourceError(f"DuckDB says: {parsed['error_message']}.")
        if parsed["error"] or len(parsed["statements"]) != 1:
            raise SourceError("A source is only read, by one query. A PIVOT has to list its values with IN.")
        nodes = list(_nodes(parsed))
        for function in (node["function"] for node in nodes if node.get("type") == "TABLE_FUNCTION"):
            if (name := function.get("function_name", "")).lower() not in _TABLE_FUNCTIONS:
                raise SourceError(f"A query cannot use {excerpt(name)}(). {_HOW_TO_NAME}")
        own_names = {entry["key"].lower() for node in nodes for entry in node.get("cte_map", {}).get("map", ())}
        for table in (node for node in nodes if node.get("type") == "BASE_TABLE"):
            if table.get("schema_name"):
                raise SourceError(f"There is no schema {excerpt(table['schema_name'])!r}. {_HOW_TO_NAME}")
            if table["table_name"].lower() not in own_names:
                self._make_view(table["table_name"])
        self._bucket.check()
        return text

    def _make_view(self, pattern: str) -> None:
        if (known := self._views.get(pattern.lower())) is not None:
            if known != pattern:
                raise SourceError(f"One query cannot read both {known!r} and {pattern!r}, which differ only in case.")
            return
        files, number = self._matching(pattern), len(self._views)
        self._bytes += sum(file.size or 0 for file in files)
        if self._most_bytes is not None and self._bytes > self._most_bytes:
            raise TooLargeError(
                f"The files have {self._bytes >> 20:,} MiB, and the console reads up to {self._most_bytes >> 20:,}. "
                "Name fewer, or save the query as a dataset."
            )
        fetched = [TableFile(self._folder / f"{number}-{index}", file.name) for index, file in enumerate(files)]
        for file, local in zip(files, fetched, strict=True):
            self._bucket.download(file, local.path)
        paths = self._as_parquet(fetched, self._folder / f"{number}.parquet")
        self._db.execute(f"CREATE VIEW {identifier(pattern)} AS FROM {parquet_scan(paths)}")
        self._views[pattern.lower()] = pattern
        if len(files) == 1:
            self.columns_found[files[0]] = types_in(self._db, paths[0])

    def _matching(self, pattern: str) -> list[Table]:
        start = re.split(r"[*?\[]", pattern)[0]
        if (first := next(self._bucket.files(pattern), None)) and first.name == pattern:
            return [first]
        listed = self._bucket.files(start) if start != pattern else iter(())
        scanned = islice(listed, SCANNED_OBJECTS)
        files = [file for file in scanned if is_table_name(file.name) and fnmatchcase(file.name, pattern)]
        if len(files) > QUERIED_FILES or next(listed, None):
            raise TooLargeError(f"{excerpt(pattern)!r} covers too many files. Begin it with a folder that has fewer.")
        if not files:
            raise NotFoundError(f"The source has no table file {excerpt(pattern)!r}. {_HOW_TO_NAME}")
        return files

    def _as_parquet(self, files: list[TableFile], target: Path) -> list[Path]:
        """Parquet is read as it is, unless folders such as `year=2025` have to become columns."""
        if all(file.name.lower().endswith((".parquet", ".pq")) and "=" not in file.name for file in files):
            return [file.path for file in files]
        with explaining_tables():
            summary = reading.convert(files, target, self._options, progress=lambda _: self._bucket.check())
        self.notes += [note.message for note in summary.notes]
        for file in files:
            file.path.unlink()
        return [target]


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    pending = [tree]
    while pending:
        if isinstance(node := pending.pop(), dict):
            yield node
            pending += node.values()
        elif isinstance(node, list):
            pending += node


def _as_text(column: str, type_: str) -> str:
    if type_ == "BLOB":
        return f"lower(hex({column}))"
    return f"CAST(to_json({column}) AS VARCHAR)" if re.search(r"\]$|^(STRUCT|MAP)", type_) else f"{column}::VARCHAR"


def _storable(name: str, type_: str) -> str:
    """A sum is a HUGEINT, which Parquet would round to a float."""
    column = identifier(name)
    return f"CAST({column} AS DECIMAL(38,0)) AS {column}" if type_ in ("HUGEINT", "UHUGEINT") else column


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        said = re.sub(r"/\S*/bucket-\w+/", "", str(error).partition("\n\nLINE")[0])
        raise SourceError(f"DuckDB says: {' '.join(said.split())[:1000].rstrip('.')}.") from None
