"""`cubeyard model register` and `download`"""

import shutil
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from cubeyard.client.model_files import PATIENCE_SECONDS, save_files, upload_of, workspace_source
from cubeyard.client.transport import path_of
from cubeyard.wording import size_text
from myapp.cli.calling import OnServer, Routes, checked, routes
from myapp.cli.copying import explained
from myapp.cli.listing import tell
from myapp.cli.models.arguments import ModelName, Reference, split
from myapp.cli.runs.arguments import ListJson, Project, as_text
from myapp.cli.runs.text import remark
from myapp.errors import ConflictError, InvalidInputError
from myapp.projects.access import require_project
from myapp.rest import Upload
from myapp.serving.registry.api import adding, versions
from myapp.serving.registry.finding import require_version
from myapp.serving.registry.storing import file_key


def register(
    name: ModelName,
    path: Annotated[
        str | None,
        typer.Argument(metavar="[PATH]", callback=as_text, help="A file or folder here, or one below /workspaces."),
    ] = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", callback=as_text, help="Take an artifact of this run.")
    ] = None,
    task: Annotated[
        str | None, typer.Option(metavar="NAME", callback=as_text, help="Needed if several tasks have the artifact.")
    ] = None,
    artifact: Annotated[str, typer.Option(metavar="NAME", callback=as_text, help="The task's output.")] = "model",
    alias: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Give it this alias. Repeatable.")] = None,
    metric: Annotated[list[str] | None, typer.Option(metavar="NAME=NUMBER", help="Add a metric. Repeatable.")] = None,
    description: Annotated[str, typer.Option(metavar="TEXT", callback=as_text, help="What is new in it.")] = "",
    unpack: Annotated[bool, typer.Option(help="Take an archive for the folder in it.")] = True,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Add a version to a model, which is made if it is missing."""
    with routes() as opened, explained():
        if (path is None) == (run is None):
            raise InvalidInputError("Give either a PATH or --run.")
        if isinstance(opened, OnServer):
            opened.patience = PATIENCE_SECONDS
        aliases, metrics = ([as_text(each) or "" for each in given or ()] for given in (alias, metric))
        source = {"run": run, "task": task, "artifact": artifact} if path is None else workspace_source(path)
        if source is None:
            file_name, content = upload_of(local := Path(path or ""))
            fields = {"description": description, "unpack": unpack or local.is_dir()}
            query = checked(adding.ModelUploadQuery, file_name=file_name, alias=aliases, metric=metrics, **fields)
            upload = Upload(partial(next, filter(None, content), b""), None)
            added = opened.call(adding.upload_model_version, project, name, query, upload)
        else:
            numbers = dict(map(adding.parse_metric, metrics))
            given = {"description": description, "aliases": aliases, "metrics": numbers, "unpack": unpack}
            body = checked(adding.ModelVersionInput, **source, **given)
            added = opened.call(adding.register_model_version, project, name, body)
    tell(added, f"Registered {added.reference}: {added.framework}, {size_text(added.size)}.", as_json=as_json)
    if added.remarks:
        remark(*added.remarks)


def download(
    reference: Reference,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="A new folder. By default MODEL-NUMBER.")
    ] = None,
    project: Project = "default",
) -> None:
    """Save a version's files, and check each against its checksum."""
    with routes() as opened, explained():
        version = opened.call(versions.read_model_version, project, *split(reference))
        if (target := output or Path(f"{version.model}-{version.number}")).exists():
            raise ConflictError(f"{target} exists. Name a new folder with --output.")
        files = [file.model_dump() for file in version.files]
        save_files(files, target, partial(_fetch, opened, project, version.model, version.number), overwrite=False)
    remark(f"Saved {version.reference} in {target}.")


def _fetch(opened: Routes, project: str, model: str, number: int, path: str, target: Path) -> None:
    if isinstance(opened, OnServer):
        return opened.download(
            path_of("projects", project, "models", model, "versions", number, "file"), {"path": path}, target
        )
    with opened.installation.database.read() as session:
        version = require_version(session, require_project(session, opened.actor, project), f"{model}@{number}")
    with opened.installation.storage.open(file_key(version, path)) as source, target.open("wb") as file:
        return shutil.copyfileobj(source, file)
