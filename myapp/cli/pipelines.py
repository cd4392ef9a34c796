"""`cubeyard pipeline`, and finding a pipeline for the verbs that take its name."""

from collections.abc import Iterator
from typing import Annotated

import typer

from myapp.cli.calling import PAGE, Routes, checked, items_of, routes
from myapp.cli.listing import show, tell
from myapp.cli.runs.arguments import ListJson, Project, as_text, read_pipeline
from myapp.cli.runs.text import local_time
from myapp.errors import NotFoundError
from myapp.pipelines.api import pipelines as api
from myapp.pipelines.api.versions import VersionUploadQuery, upload_pipeline_version
from myapp.pipelines.views import PipelineView
from myapp.projects.models import DEFAULT_PROJECT

pipeline = typer.Typer(no_args_is_help=True, help="List a project's pipelines, and upload files as their versions.")


@pipeline.command("list")
def list_pipelines(project: Project = DEFAULT_PROJECT, as_json: ListJson = False) -> None:
    """List a project's pipelines, newest first."""
    with routes() as opened:
        found = list(_search(opened, project, ""))
    none = "There are no pipelines. `cubeyard pipeline upload` makes one."
    show(found, as_json, ("ID", "NAME", "VERSION", "SAVED"), _row, none)


@pipeline.command()
def upload(
    name: Annotated[str, typer.Argument(metavar="PIPELINE", callback=as_text, help="The pipeline's name.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="Python, YAML, JSON, zip, tar.gz, or - for stdin.")],
    note: Annotated[str, typer.Option(metavar="TEXT", callback=as_text, help="What this version changes.")] = "",
    project: Project = DEFAULT_PROJECT,
    as_json: ListJson = False,
) -> None:
    """Make a pipeline of a Python, Argo or KFP file, or give the one of this name its next version."""
    with routes() as opened:
        read, is_new = read_pipeline(file, project), True
        if found := _find(opened, project, name):
            query = checked(VersionUploadQuery, note=note, file=read.name)
            is_new = opened.call(upload_pipeline_version, project, found.id, query, read.data).created
            saved = opened.call(api.get_pipeline, project, found.id)
        else:
            first = checked(api.PipelineUploadQuery, name=name, note=note, file=read.name)
            saved = opened.call(api.upload_pipeline, project, first, read.data)
    outcome = "saved" if is_new else "unchanged"
    tell(saved, f"Version {saved.latest.number} of pipeline {saved.name} is {outcome}.", as_json=as_json)


def pipeline_id(opened: Routes, project: str, name: str) -> int:
    if (found := _find(opened, project, name)) is None:
        raise NotFoundError(f"Project {project!r} has no pipeline {name!r}. `cubeyard pipeline list` names them.")
    return found.id


def _find(opened: Routes, project: str, name: str) -> PipelineView | None:
    return next((each for each in _search(opened, project, name) if each.name == name), None)


def _search(opened: Routes, project: str, text: str) -> Iterator[PipelineView]:
    query = checked(api.PipelineQuery, search=text, limit=PAGE)
    return items_of(lambda at: opened.call(api.list_pipelines, project, query.model_copy(update={"cursor": at})))


def _row(found: PipelineView) -> tuple[str, ...]:
    return str(found.id), found.name, str(found.latest.number), local_time(found.latest.created_at)
