"""The flags that say how a table is read, and the ways to show what the reader answers."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from cubeyard.tables.options import DateOrder, DecimalMark, Format, ReadOptions
from cubeyard.tables.results import ReadNote
from myapp.errors import InvalidInputError

FormatFlag = Annotated[Format | None, typer.Option("--format", help="`csv` stands for any delimiter.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Such as gbk or cp1252.")]
Delimiter = Annotated[str | None, typer.Option(metavar="CHARACTER", help="One character, or `tab`.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]
HeaderLine = Annotated[int | None, typer.Option(min=0, metavar="N", help="The line with the names; 0 for none.")]
FooterRows = Annotated[int | None, typer.Option(metavar="N", help="How many last rows, such as totals, to skip.")]
Decimal = Annotated[DecimalMark | None, typer.Option(help="The decimal mark.")]
DateOrderFlag = Annotated[DateOrder | None, typer.Option(help="Of dates such as 03/04/2025.")]
TimeZone = Annotated[str | None, typer.Option(metavar="ZONE", help="Of times that name none.")]
Missing = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="A cell that stands for no value. Repeatable.")]
Types = Annotated[list[str] | None, typer.Option("--type", metavar="COLUMN=TYPE", help="A column's type. Repeatable.")]
SkipBadRows = Annotated[bool, typer.Option("--skip-bad-rows", help="Leave out malformed rows, and list them.")]


def read_options(context: typer.Context) -> ReadOptions:
    """From the parameters of a command that declares the flags above."""
    given = context.params
    fields = {name: given.get(name) for name in ReadOptions.model_fields}
    fields["missing"], fields["bad_rows"] = given.get("missing") or None, "skip" if given["skip_bad_rows"] else None
    fields["types"] = dict(pair.rpartition("=")[::2] for pair in given.get("types") or ()) or None
    try:
        return ReadOptions.model_validate(fields)
    except ValidationError as error:
        lines = (
            f"{_flag(str(each['loc'][0]))}: {each['msg'].removeprefix('Value error, ')}." for each in error.errors()
        )
        raise InvalidInputError("\n".join(lines)) from None


def choice_lines(choices: Sequence[tuple[str, Mapping[str, Any]]]) -> list[str]:
    """Each label with the flags that make the choice."""
    return [f"  {shlex.join(_arguments(options))}    {label}" for label, options in choices]


def note_lines(notes: Iterable[ReadNote], *, name_files: bool) -> list[str]:
    return [f"{note.file}: {note.message}" if name_files and note.file else note.message for note in notes]


def _arguments(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        if name == "bad_rows":
            yield "--skip-bad-rows"
        elif name == "types":
            yield from (part for column, kind in value.items() for part in ("--type", f"{column}={kind}"))
        else:
            yield from (_flag(name), str(value))


def _flag(option: str) -> str:
    return "--type" if option == "types" else f"--{option.replace('_', '-')}"
