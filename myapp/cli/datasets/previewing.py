"""`cubeyard dataset preview`, which needs neither a home nor a server."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Any

import typer

from cubeyard.tables import reading
from cubeyard.tables.options import ReadOptions, TableFile
from cubeyard.tables.problems import TableError
from cubeyard.tables.results import FIRST_ROWS
from cubeyard.tables.text import encoding_text
from cubeyard.wording import fitted, quoted
from myapp.cli.datasets import choices
from myapp.cli.runs.text import print_json, print_lines, remark, table
from myapp.errors import InvalidInputError

_CELL_WIDTH = 40
alone = typer.Typer()


@alone.command()
def preview(
    context: typer.Context,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="CSV, TSV, Excel, JSON Lines or Parquet; - for standard input.")
    ],
    rows: Annotated[int, typer.Option(min=0, max=100_000, metavar="N", help="How many to show.")] = FIRST_ROWS,
    whole: Annotated[bool, typer.Option("--whole", help="Check every row, even of a very large file.")] = False,
    format: choices.FormatFlag = None,
    encoding: choices.Encoding = None,
    delimiter: choices.Delimiter = None,
    sheet: choices.Sheet = None,
    header_line: choices.HeaderLine = None,
    footer_rows: choices.FooterRows = None,
    decimal: choices.Decimal = None,
    date_order: choices.DateOrderFlag = None,
    timezone: choices.TimeZone = None,
    missing: choices.Missing = None,
    types: choices.Types = None,
    skip_bad_rows: choices.SkipBadRows = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how a file here would be read: its columns, their types and its first rows."""
    options, name = choices.read_options(context), os.fsencode(file).decode(errors="replace")
    try:
        with _rereadable(file) as path:
            found = reading.preview([TableFile(path, Path(name).name)], options, rows=rows, whole=whole)
    except OSError as error:
        raise InvalidInputError(f"{name} cannot be read: {error.strerror}. Name a table's file.") from None
    except TableError as error:
        ways = ["Or add one of these:" if error.fix else "Add one of these:", *choices.choice_lines(error.choices)]
        remark(f"{name}: {error.message} {error.fix}".rstrip(), *(ways if error.choices else ()))
        raise SystemExit(2) from None
    remark(_manner(found.read_as), *choices.note_lines(found.notes, name_files=False))
    print_rows([column.model_dump() for column in found.columns], found.rows, as_json=as_json)


def print_rows(columns: Sequence[dict[str, str]], rows: Sequence[Sequence[Any]], *, as_json: bool) -> None:
    if as_json:
        print_json({"columns": columns, "rows": rows})
    else:
        heads = [[column[part] for column in columns] for part in ("name", "type")]
        print_lines(table([list(map(cell_text, row)) for row in (*heads, *rows)]))


def cell_text(value: object) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return fitted(text.replace("\t", " "), _CELL_WIDTH)


@contextmanager
def _rereadable(file: str) -> Iterator[Path]:
    if file != "-" and (path := Path(file)).is_file():
        yield path
        return
    with sys.stdin.buffer if file == "-" else open(file, "rb") as pipe, NamedTemporaryFile() as copy:
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        yield Path(copy.name)


def _manner(read_as: ReadOptions) -> str:
    if not read_as.encoding:
        return (
            "Read as Parquet." if read_as.format == "parquet" else f"Read as the sheet {quoted(read_as.sheet or '')}."
        )
    kind = "JSON Lines" if read_as.format == "jsonl" else f"cells parted by {quoted(read_as.delimiter or '')}"
    return f"Read as {kind}, in the encoding {encoding_text(read_as.encoding)}."
