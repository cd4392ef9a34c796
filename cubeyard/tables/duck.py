"""DuckDB within a bound of memory, and the ways to put a name into its SQL without its becoming SQL."""

import errno
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import duckdb

from cubeyard.tables.problems import TableError
from cubeyard.wording import first_line

Result = TypeVar("Result")


@contextmanager
def connect(
    scratch: Path | None = None, *, memory_mb: int = 256, threads: int = 2
) -> Iterator[duckdb.DuckDBPyConnection]:
    """In UTC, and with no extension downloaded. What does not fit in memory goes to a folder under `scratch`."""
    with TemporaryDirectory(prefix="duckdb-", dir=scratch) as spill:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "memory_limit": f"{memory_mb}MB",
            "threads": threads,
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            yield connection


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def exact_path(path: Path) -> str:
    """A literal for functions such as `read_csv`, which take a path for a pattern."""
    pattern, escaped = re.subn(r"[*?\[]", r"[\g<0>]", str(path.absolute()))
    if escaped and os.sep == "/" and "\\" in pattern:  # in a pattern, DuckDB always parts folders there
        raise TableError("The file's path holds both a backslash and one of * ? [.", "Rename it.")
    return literal(pattern)


def parquet_scan(paths: Path | Sequence[Path]) -> str:
    """For a FROM clause. A folder named like `a=1` adds no column."""
    listed = ", ".join(map(exact_path, [paths] if isinstance(paths, Path) else paths))
    return f"read_parquet([{listed}], hive_partitioning = false, union_by_name = true)"


def parquet_names(path: Path) -> list[str]:
    with reading_parquet(), connect() as connection:
        return connection.sql(f"FROM {parquet_scan(path)}").columns


def parquet_texts(path: Path) -> Iterator[list[str]]:
    """Each row as CSV would have it."""
    with reading_parquet(), connect(memory_mb=2000, threads=1) as connection:
        connection.execute(f"SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM {parquet_scan(path)}")
        while rows := connection.fetchmany(1000):
            yield from map(list, rows)


def in_bounded_memory(work: Callable[[duckdb.DuckDBPyConnection], Result], scratch: Path | None = None) -> Result:
    """Only cells of megabytes or thousands of columns need the larger bounds."""

    def attempt(memory_mb: int) -> Result:
        with connect(scratch, memory_mb=memory_mb, threads=1) as connection:
            connection.execute("SET enable_external_file_cache = false")
            return work(connection)

    for memory_mb in (128, 256):
        with suppress(duckdb.OutOfMemoryException):
            return attempt(memory_mb)
    return attempt(2000)


@contextmanager
def reading_parquet() -> Iterator[None]:
    """Blames the file for what is its fault."""
    try:
        yield
    except duckdb.OutOfMemoryException:
        raise TableError(
            "The table's rows are too large to read.", "Split it, or leave out its longest cells."
        ) from None
    except duckdb.Error as error:
        if "No space left" in str(error):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
        cause = re.sub(r"""(['"])/.*?\1""", "of the table", first_line(error))  # a path here means nothing to its owner
        raise TableError(f"The Parquet file is damaged or cannot be read: {cause}.", "Export it again.") from None
