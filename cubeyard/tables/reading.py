"""The two ways to read a table: a look at its first rows, and its conversion to Parquet with statistics.

Both raise `TableError` for a table that is faulty or ambiguous. DuckDB is loaded only where it is needed.
"""

from collections.abc import Sequence
from pathlib import Path

from pydantic import JsonValue

from cubeyard.tables.converting import as_json
from cubeyard.tables.formats import find_format
from cubeyard.tables.options import Format, ReadOptions, TableFile
from cubeyard.tables.problems import TableError
from cubeyard.tables.results import FIRST_ROWS, ReadNote, TableColumn, TablePreview, TableSummary
from cubeyard.tables.untyped import Progress, UntypedTable

PREVIEW_CELLS = 20_000_000


def preview(
    files: Sequence[TableFile], options: ReadOptions | None = None, *, rows: int = FIRST_ROWS, whole: bool = False
) -> TablePreview:
    """Unless `whole`, types and faults are looked for only in the first `PREVIEW_CELLS`, and a note says so."""
    options = options or ReadOptions()
    formats = _formats(files, options)
    if formats[0] == "parquet":
        return _preview_parquet(files, options, rows)
    table = UntypedTable(list(zip(files, formats, strict=True)), options)
    table.examine(_unheard, None if whole else PREVIEW_CELLS)
    found = TablePreview(
        columns=table.columns, rows=[], read_as=table.read_as, notes=table.notes, skipped_rows=table.skipped_rows
    )
    converted = 0
    for columns in table.converted(_unheard):
        found.rows += _json_rows(table, [cells[: rows - len(found.rows)] for cells in columns])
        converted += len(columns[0])
        # A cell that is not of its given type shows only now.
        if len(found.rows) == rows and (not options.types or converted > table.examined_rows):
            break
    if options.types:
        found.notes, found.skipped_rows = table.notes, table.skipped_rows
    if not table.is_examined_whole:
        message = f"Only the first {table.examined_rows:,} rows were checked. A later one may change a column's type."
        found.notes.append(ReadNote(message=message))
    return found


def convert(
    files: Sequence[TableFile], target: Path, options: ReadOptions | None = None, *, progress: Progress | None = None
) -> TableSummary:
    """Scratch files go beside `target`. `progress` is told the share that is done."""
    from cubeyard.tables.duck import connect, in_bounded_memory, parquet_scan, reading_parquet
    from cubeyard.tables.parquet import read_rows
    from cubeyard.tables.statistics import column_statistics
    from cubeyard.tables.typed import TypedTable
    from cubeyard.tables.writing import write_cells

    def stage(start: float, end: float) -> Progress:
        return (lambda share: progress(start + share * (end - start))) if progress else _unheard

    options = options or ReadOptions()
    formats = _formats(files, options)
    with reading_parquet():
        if formats[0] == "parquet":
            with connect(target.parent) as connection:
                stored = TypedTable(connection, files, options)
            stored.write(target)
            read_as, notes, skipped = options.model_copy(update={"format": "parquet"}), [], 0
        else:
            table = UntypedTable(list(zip(files, formats, strict=True)), options)
            table.examine(stage(0, 0.3))
            readings = dict(zip((each.name for each in table.columns), table.readings.values(), strict=True))
            write_cells(target, readings, table.converted(stage(0.3, 0.75)))
            read_as, notes, skipped = table.read_as, table.notes, table.skipped_rows
        count, statistics = in_bounded_memory(
            lambda connection: column_statistics(connection, parquet_scan(target), stage(0.85, 1)), target.parent
        )
    return TableSummary(
        columns=[TableColumn(name=each.name, type=each.type) for each in statistics],
        rows=read_rows(target),
        read_as=read_as,
        notes=notes,
        skipped_rows=skipped,
        row_count=count,
        statistics=statistics,
    )


def _formats(files: Sequence[TableFile], options: ReadOptions) -> list[Format]:
    if not files:
        raise TableError("There is no file to read.", "Give at least one.")
    formats = list[Format]()
    for file in files:
        try:
            formats.append(options.format or find_format(file.path))
            if (formats[-1] == "parquet") != (formats[0] == "parquet"):
                raise TableError(f"Of this file and {files[0].name}, only one is Parquet.", "Make a dataset of each.")
        except TableError as error:
            raise error.in_file(file.name, is_one_of_many=len(files) > 1) from None
    return formats


def _preview_parquet(files: Sequence[TableFile], options: ReadOptions, rows: int) -> TablePreview:
    from cubeyard.tables.duck import connect, reading_parquet
    from cubeyard.tables.parquet import fetch_rows, stored_columns
    from cubeyard.tables.typed import TypedTable

    with reading_parquet(), connect(memory_mb=2000, threads=1) as connection:
        source = TypedTable(connection, files, options).source
        return TablePreview(
            columns=[TableColumn(name=each.name, type=each.type) for each in stored_columns(connection, source)],
            rows=fetch_rows(connection, source, 0, rows),
            read_as=options.model_copy(update={"format": "parquet"}),
            notes=[],
        )


def _json_rows(table: UntypedTable, columns: Sequence[Sequence[str | None]]) -> list[list[JsonValue]]:
    return [list(map(as_json, row, table.readings.values())) for row in zip(*columns, strict=True)]


def _unheard(share: float) -> None:
    pass
