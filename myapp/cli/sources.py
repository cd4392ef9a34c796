"""`cubeyard source`"""

import getpass
import json
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from cubeyard.client.source_urls import FORMS, parse_source_url
from myapp.cli.calling import PAGE, OnServer, Routes, checked, items_of, routes
from myapp.cli.datasets.previewing import print_rows
from myapp.cli.listing import show, tell
from myapp.cli.operations import result_of
from myapp.cli.runs.arguments import ListJson, Parameters, Project, as_name, as_text, parse_parameters
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, shortened, table
from myapp.data.operations.views import OperationFailure
from myapp.data.sources import api, inputs, limits
from myapp.data.sources.views import SourceCheck, SourceTableSummary, SourceView
from myapp.errors import InvalidInputError
from myapp.rest import PageQuery
from myapp.runs.step_arguments import json_object

source = typer.Typer(no_args_is_help=True, help="Connect databases and buckets, query them, and copy from them.")
_Name = Annotated[str, typer.Argument(metavar="SOURCE", callback=as_name, help="The source's name.")]
_Description = Annotated[str | None, typer.Option(metavar="TEXT", callback=as_text)]
_Authority = Annotated[str | None, typer.Option(metavar="FILE", help="The authority's certificate, for tls=verify.")]
_Options = Annotated[str, typer.Option(metavar="JSON", callback=as_text, help="How to read a bucket's files.")]
_PASSWORD = "CUBEYARD_SOURCE_PASSWORD"
_PATIENCE_SECONDS = 90


@source.command()
def add(
    name: _Name,
    url: Annotated[str, typer.Argument(metavar="URL", callback=as_text, help=f"{FORMS}.")],
    description: _Description = None,
    ca_certificate: _Authority = None,
    check: Annotated[bool, typer.Option(help="Add it only if it can be reached.")] = True,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Add a source. The password is asked for, or read from CUBEYARD_SOURCE_PASSWORD or standard input."""
    with routes() as opened:
        login = _login(url, ca_certificate)
        new = checked(inputs.NewSource, name=name, description=description or "", **login)
        if check:
            _require_ok(_patient(opened).call(api.check_source_address, project, checked(inputs.SourceTrial, **login)))
        added = opened.call(api.add_source, project, new)
    tell(added, f"Added the source {name}.", as_json=as_json)


@source.command()
def change(
    name: _Name,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", callback=as_text, help="Also asks for the password.")
    ] = None,
    password: Annotated[bool, typer.Option("--password", help="Ask for a new password.")] = False,
    description: _Description = None,
    ca_certificate: _Authority = None,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Change a source's address, password or description."""
    with routes() as opened:
        if ca_certificate and not url:
            raise InvalidInputError("A certificate is part of the address. Give --url too.")
        login = _login(url, ca_certificate) if url else {"password": _password() if password else None}
        change = checked(inputs.SourceChange, description=description, **login)
        changed = opened.call(api.change_source, project, name, change)
    tell(changed, f"Changed the source {name}.", as_json=as_json)


@source.command("list")
def list_sources(project: Project = "default", as_json: ListJson = False) -> None:
    """List sources."""
    with routes() as opened:
        found = list(items_of(lambda at: opened.call(api.list_sources, project, PageQuery(limit=PAGE, cursor=at))))
    heads = ("SOURCE", "KIND", "ADDRESS", "CHANGED", "DESCRIPTION")
    show(found, as_json, heads, _source_row, "There are no sources. `cubeyard source add` connects one.")


@source.command()
def check(name: _Name, project: Project = "default") -> None:
    """Try to connect, and say what is wrong if that fails."""
    with routes() as opened:
        _require_ok(_patient(opened).call(api.check_source, project, name))


@source.command()
def tables(
    name: _Name,
    search: Annotated[str, typer.Option(metavar="TEXT", callback=as_text, help="A part of the name.")] = "",
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """List a source's tables, or a bucket's table files."""
    with routes() as opened:
        query = checked(inputs.SourceTablesQuery, search=search)
        found = _patient(opened).call(api.list_source_tables, project, name, query)
    show(found.items, as_json, ("TABLE", "KIND", "OWNER", "DESCRIPTION"), _table_row, "There are no such tables.")
    if not found.is_complete:
        remark("There are more. --search finds them.")


@source.command()
def describe(
    name: _Name,
    reference: Annotated[str, typer.Argument(metavar="TABLE", callback=as_text, help="NAME or SCHEMA.NAME.")],
    owner: Annotated[str | None, typer.Option(metavar="NAME", callback=as_text)] = None,
    description: _Description = None,
    column: Annotated[list[str] | None, typer.Option(metavar="NAME=TEXT", help="Describe one. Repeatable.")] = None,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Show a table's owner, description and columns, after writing those that are given."""
    with routes() as opened:
        written = {"owner": owner, "description": description, "columns": parse_parameters(column)}
        notes = checked(inputs.SourceTableNotes, table=reference, **written)
        if owner is None and description is None and not column:
            query = inputs.SourceTableQuery(table=reference)
            found = _patient(opened).call(api.read_source_table, project, name, query)
        else:
            found = _patient(opened).call(api.describe_source_table, project, name, notes)
    if as_json:
        print_json(found.model_dump(mode="json"))
        return
    print_lines(
        table([("Table", found.reference), ("Owner", found.owner or ""), ("Description", found.description or "")])
    )
    if found.columns is None:
        remark("Its columns are known once a query has read it.")
    else:
        rows = ((each.name, each.type, each.description or "") for each in found.columns)
        print_lines(["", *table([("COLUMN", "TYPE", "DESCRIPTION"), *rows])])


@source.command()
def query(
    name: _Name,
    sql: Annotated[str, typer.Argument(metavar="SQL", callback=as_text, help="One query, or - for standard input.")],
    parameter: Parameters = None,
    max_rows: Annotated[int, typer.Option(metavar="N")] = limits.CONSOLE_ROWS,
    max_seconds: Annotated[int, typer.Option(metavar="N")] = limits.CONSOLE_SECONDS,
    options: _Options = "{}",
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Show the first rows of a read-only query. -p gives the value of a :name. Ctrl-C cancels it."""
    with routes() as opened:
        given = _query_fields(sql, parameter, options)
        asked = checked(inputs.SourceQuery, max_rows=max_rows, max_seconds=max_seconds, **given)
        result = result_of(opened, opened.call(api.query_source, project, name, asked), _choices)
    print_json(result) if as_json else print_rows(result["columns"], result["rows"], as_json=False)
    remark(*result["notes"])


@source.command()
def copy(
    name: _Name,
    dataset: Annotated[str, typer.Argument(metavar="DATASET", callback=as_name, help="It is made if it is new.")],
    reference: Annotated[str | None, typer.Option("--table", metavar="TABLE", callback=as_text)] = None,
    sql: Annotated[
        str | None, typer.Option("--sql", metavar="SQL", callback=as_text, help="One query, or - for standard input.")
    ] = None,
    parameter: Parameters = None,
    description: _Description = None,
    options: _Options = "{}",
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Save a whole table or query as a dataset's new version, and print its name."""
    with routes() as opened:
        if (reference is None) == (sql is None):
            raise InvalidInputError("Give either --table or --sql.")
        given = _query_fields(sql, parameter, options)
        asked = checked(inputs.SourceCopy, dataset=dataset, table=reference, description=description or "", **given)
        result = result_of(opened, opened.call(api.copy_from_source, project, name, asked), _choices)
    remark(f"Copied {result['rows']:,} row{'s' * (result['rows'] != 1)}.")
    print_json(result) if as_json else print_lines([result["dataset"]])


@source.command()
def delete(name: _Name, project: Project = "default") -> None:
    """Forget a source and its password. Datasets that were copied from it stay."""
    with routes() as opened:
        opened.call(api.delete_source, project, name)
    remark(f"Deleted the source {name}.")


def _login(url: str, authority: str | None) -> dict[str, Any]:
    try:
        address, password = parse_source_url(url)
    except ValueError as error:
        raise InvalidInputError(str(error)) from None
    if password is not None:
        raise InvalidInputError(f"Other users can read a command's arguments. Give the password in {_PASSWORD}.")
    if authority:
        address["ca_certificate"] = _text_of(authority)
    return {"address": address, "password": _password() if address.get("username") else ""}


def _password() -> str:
    if (password := os.environ.get(_PASSWORD)) is not None:
        return password
    return (
        getpass.getpass("The password or secret key: ") if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    )


def _text_of(path: str) -> str:
    try:
        return (sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()).decode("utf-8-sig")
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidInputError(f"{'Standard input' if path == '-' else path} is not UTF-8 text.") from None


def _query_fields(sql: str | None, parameters: list[str] | None, options: str) -> dict[str, Any]:
    return {
        "sql": _text_of(sql) if sql == "-" else sql,
        "parameters": parse_parameters(parameters),
        "options": json_object({"--options": options}, "--options"),
    }


def _patient(opened: Routes) -> Routes:
    """The server may wait for a source to connect, and then for its answer."""
    if isinstance(opened, OnServer):
        opened.patience = _PATIENCE_SECONDS
    return opened


def _require_ok(found: SourceCheck) -> None:
    remark(found.message)
    if not found.ok:
        raise SystemExit(1)


def _choices(failure: OperationFailure) -> list[str]:
    return [f"  --options {shlex.quote(json.dumps(each.options))}    {each.label}" for each in failure.choices]


def _source_row(view: SourceView) -> Sequence[str]:
    return view.name, view.kind, view.place, local_time(view.updated_at), shortened(view.description, 60)


def _table_row(view: SourceTableSummary) -> Sequence[str]:
    return view.reference, view.kind, view.owner or "", shortened(view.description or "", 60)
