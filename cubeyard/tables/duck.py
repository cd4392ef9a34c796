"""DuckDB within a bound of memory, and the ways to put a name into its SQL without its becoming SQL."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb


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
    return literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute())))


def parquet_scan(paths: Path | Sequence[Path]) -> str:
    """For a FROM clause. A folder named like `a=1` adds no column."""
    listed = ", ".join(map(exact_path, [paths] if isinstance(paths, Path) else paths))
    return f"read_parquet([{listed}], hive_partitioning = false, union_by_name = true)"
