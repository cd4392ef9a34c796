"""Writes a table as Parquet, in little memory however long it is."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from cubeyard.tables.deciding import Reading
from cubeyard.tables.duck import exact_path, identifier, in_bounded_memory, literal

_SQL_TYPES = {"text": "VARCHAR", "integer": "BIGINT", "float": "DOUBLE"}
_GROUP_BYTES = 16 * 1024 * 1024
_GROUP_ROWS = 122_880  # DuckDB's own


def write_cells(target: Path, readings: dict[str, Reading], blocks: Iterable[list[Sequence[str | None]]]) -> None:
    """DuckDB gets them as CSV that leaves nothing to guess. It takes 2,048 rows at once, unless a file ends first."""
    is_quoted = [reading.type in ("text", "json") for reading in readings.values()]
    longest_line, widest_rows = 0, 1.0
    with TemporaryDirectory(prefix="cells-", dir=target.parent) as scratch:
        (staged := [Path(scratch, "0")])[0].touch()
        for columns in blocks:
            if count := len(columns[0]):
                # The empty cell at the end keeps a row without any value from being an empty line.
                lines = list(map(",".join, zip(*map(_written, columns, is_quoted), ["\n"] * count, strict=True)))
                if staged[-1].stat().st_size > _GROUP_BYTES // 2:
                    staged.append(Path(scratch, str(len(staged))))
                with staged[-1].open("ab") as file:
                    size = file.write("".join(lines).encode())
                longest_line = max(longest_line, 4 * max(map(len, lines)))
                widest_rows = max(widest_rows, size / count + 16 * len(columns))
        types = [f"'c{at}': '{_sql_type(reading)}'" for at, reading in enumerate(readings.values())]
        named = ", ".join(f"c{at} AS {identifier(name)}" for at, name in enumerate(readings))
        query = f"""
            SELECT {named} FROM read_csv(
                [{", ".join(map(exact_path, staged))}],
                columns = {{{", ".join(types)}, 'end': 'VARCHAR'}}, auto_detect = false,
                header = false, delim = ',', quote = '"', escape = '"', new_line = '\\n', allow_quoted_nulls = false,
                compression = 'none', hive_partitioning = false, parallel = false,
                max_line_size = {longest_line + 1024}, buffer_size = {max(2 * longest_line + 2048, 4 * 1024 * 1024)}
            )"""
        write_query(target, query, widest_rows)


def write_query(target: Path, query: str, row_bytes: float) -> None:
    """A group of rows is held in memory, so wide rows make short groups."""
    rows = max(1, min(_GROUP_ROWS, int(_GROUP_BYTES / max(row_bytes, 1))))
    manner = f"FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {rows}"

    def copy(connection: duckdb.DuckDBPyConnection) -> None:
        connection.execute(f"COPY ({query}) TO {literal(str(target.absolute()))} ({manner})")

    in_bounded_memory(copy, target.parent)


def _written(cells: Sequence[str | None], is_quoted: bool) -> list[str]:
    if is_quoted:
        return ["" if cell is None else '"' + cell.replace('"', '""') + '"' for cell in cells]
    return [cell or "" for cell in cells]


def _sql_type(reading: Reading) -> str:
    return "TIMESTAMPTZ" if reading.zone else _SQL_TYPES.get(reading.type, reading.type.upper())
