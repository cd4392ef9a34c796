"""`cubeyard dataset upload` and `download`"""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from cubeyard.client.dataset_files import LocalFiles, shown_sending
from cubeyard.client.model_files import save_files
from cubeyard.client.saving import saving
from cubeyard.client.transport import path_of
from cubeyard.wording import size_text
from myapp.cli.calling import PAGE, OnServer, Routes, checked, items_of, routes
from myapp.cli.copying import explained
from myapp.cli.datasets import choices
from myapp.cli.datasets.arguments import DatasetName, Reference
from myapp.cli.datasets.text import extent
from myapp.cli.listing import tell
from myapp.cli.models.arguments import split
from myapp.cli.operations import result_of
from myapp.cli.runs.arguments import ListJson, Project, as_text
from myapp.cli.runs.text import remark
from myapp.data.datasets.api import files as files_api
from myapp.data.datasets.api import uploads, versions
from myapp.data.datasets.blobs import key_of
from myapp.data.datasets.fetching import require_table
from myapp.data.datasets.finding import check_dataset_name, require_file, require_version
from myapp.data.datasets.inputs import DatasetVersionInput, UploadInput
from myapp.data.datasets.views import DatasetFileView, DatasetVersionView
from myapp.data.operations.views import OperationFailure
from myapp.errors import ConflictError, InvalidInputError, NotFoundError
from myapp.projects.access import require_project
from myapp.rest import Page, Upload

_SHOWN_NOTES = 20


def upload(
    context: typer.Context,
    name: DatasetName,
    path: Annotated[Path | None, typer.Argument(metavar="[PATH]", help="A file, a folder or an archive here.")] = None,
    kind: Annotated[
        Literal["table", "media"] | None, typer.Option(help="By default, what the files look like.")
    ] = None,
    description: Annotated[str, typer.Option(metavar="TEXT", callback=as_text, help="What is new in it.")] = "",
    base: Annotated[
        str | None, typer.Option(metavar="VERSION", callback=as_text, help="Also have its files: a number, or latest.")
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A file or folder of the base to leave out. Repeatable.")
    ] = None,
    folder: Annotated[str, typer.Option(metavar="PATH", callback=as_text, help="Where in the version it goes.")] = "",
    unpack: Annotated[bool, typer.Option(help="Take an archive for the files in it.")] = True,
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
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Add a version to a dataset, which is made if it is missing. Run again, it sends only what the server lacks."""
    body: dict[str, Any] = {"kind": kind, "description": description, "options": choices.read_options(context)}
    body |= {"base": base, "remove": remove or [], "folder": folder, "unpack": unpack}
    with routes() as opened, explained():
        if base is None and (path is None or remove):
            raise InvalidInputError("--remove needs --base." if remove else "Give a PATH, --base or both.")
        check_dataset_name(name)
        if path is not None:
            local = LocalFiles(path)
            if base is None and not folder:
                with suppress(NotFoundError):
                    latest = opened.call(versions.read_dataset_version, project, name, "latest")
                    stored = map(dict, files_of(opened, project, latest))
                    body |= local.leave_out_unchanged(dict(latest), stored)
            body["upload"] = send_files(opened, project, local) if local.files else None
        started = opened.call(versions.add_dataset_version, project, name, checked(DatasetVersionInput, **body))
        number = result_of(opened, started, advice_for)["number"]
        added = opened.call(versions.read_dataset_version, project, name, str(number))
    remark(*choices.note_lines(added.notes[:_SHOWN_NOTES], name_files=added.file_count > 1))
    if (more := len(added.notes) - _SHOWN_NOTES) > 0:
        remark(f"`cubeyard dataset show {added.reference}` has {more:,} more notes.")
    skipped = f" Malformed rows that were skipped: {added.skipped_rows:,}." if added.skipped_rows else ""
    tell(added, f"Added {added.reference}: {extent(added)}, {size_text(added.size)}.{skipped}", as_json=as_json)


def download(
    reference: Reference,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PATH", help="A new one. By default DATASET-NUMBER.")
    ] = None,
    table: Annotated[
        Literal["parquet", "csv"] | None, typer.Option(help="Save a table's rows as they were read, in one file.")
    ] = None,
    project: Project = "default",
) -> None:
    """Save a version's files as they were given, and check each against its checksum."""
    with routes() as opened, explained():
        version = opened.call(versions.read_dataset_version, project, *split(reference))
        if (target := output or Path(f"{version.dataset}-{version.number}{f'.{table}' if table else ''}")).exists():
            raise ConflictError(f"{target} exists. Name a new one with --output.")
        fetch = partial(_fetch, opened, project, version)
        if table is None:
            files = map(dict, list(files_of(opened, project, version)))
            save_files(files, target, lambda path, place: fetch("file", {"path": path}, place), overwrite=False)
        else:
            if table == "csv" and not version.has_csv:
                result_of(opened, opened.call(files_api.prepare_dataset_csv, project, *split(version.reference)))
            with saving(target, overwrite=False) as draft:
                fetch("table", {"format": table}, draft)
    remark(f"Saved {version.reference} in {target}.")


def files_of(opened: Routes, project: str, version: DatasetVersionView) -> Iterator[DatasetFileView]:
    def read(cursor: str | None) -> Page[DatasetFileView]:
        query = files_api.DatasetFilesQuery(limit=PAGE, cursor=cursor)
        return opened.call(files_api.list_dataset_files, project, version.dataset, str(version.number), query)

    return items_of(read)


def send_files(opened: Routes, project: str, local: LocalFiles) -> str:
    begun = opened.call(uploads.begin_upload, project, checked(UploadInput, **local.announcement))

    def put(number: int, content: bytes, sha256: str) -> None:
        body, query = Upload(partial(next, iter([content]), b""), len(content)), uploads.UploadPartQuery(sha256=sha256)
        if isinstance(opened, OnServer):
            opened.put(path_of("projects", project, "uploads", begun.id, "parts", number), dict(query), content)
        else:
            opened.call(uploads.send_upload_part, project, begun.id, number, query, body)

    with shown_sending(True if begun.part_count > 1 else None) as on_sent:
        local.send(dict(begun), put, on_sent)
    return begun.id


def _fetch(
    opened: Routes, project: str, version: DatasetVersionView, route: str, query: dict[str, str], target: Path
) -> None:
    if isinstance(opened, OnServer):
        path = path_of("projects", project, "datasets", version.dataset, "versions", version.number, route)
        return opened.download(path, query, target)
    with opened.installation.database.read() as session:
        stored = require_version(session, require_project(session, opened.actor, project), version.reference)
        if route == "file":
            key = key_of(require_file(session, stored, query["path"]).blob)
        else:
            key = key_of(stored.csv_blob if query["format"] == "csv" and stored.csv_blob else require_table(stored))
    with opened.installation.storage.open(key) as source, target.open("wb") as file:
        return shutil.copyfileobj(source, file)


def advice_for(failure: OperationFailure) -> list[str]:
    lines = choices.choice_lines([(each.label, each.options) for each in failure.choices])
    return ["Run it again with one of these. Nothing is sent twice.", *lines] if lines else []
