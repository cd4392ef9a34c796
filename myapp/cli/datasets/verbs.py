"""`cubeyard dataset`"""

from collections.abc import Sequence
from typing import Annotated

import typer

from cubeyard.wording import size_text
from myapp.cli.calling import PAGE, items_of, routes
from myapp.cli.datasets import previewing, transfers
from myapp.cli.datasets.arguments import DatasetName, Reference, Target
from myapp.cli.datasets.text import extent, version_lines
from myapp.cli.listing import show
from myapp.cli.models.arguments import split
from myapp.cli.runs.arguments import ListJson, Project
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, shortened
from myapp.data.datasets.api import datasets as api
from myapp.data.datasets.api import versions as versions_api
from myapp.data.datasets.views import DatasetVersionSummary, DatasetView
from myapp.errors import InvalidInputError
from myapp.rest import PageQuery

dataset = typer.Typer(no_args_is_help=True, help="Keep versions of tables and media, and look into them.")
dataset.command()(previewing.preview)
dataset.command()(transfers.upload)


@dataset.command("list")
def list_datasets(project: Project = "default", as_json: ListJson = False) -> None:
    """List datasets, newest first."""
    with routes() as opened:
        read = api.list_datasets
        found = list(items_of(lambda at: opened.call(read, project, api.DatasetsQuery(limit=PAGE, cursor=at))))
    heads = ("DATASET", "KIND", "NEWEST", "HOLDS", "CHANGED", "DESCRIPTION")
    show(found, as_json, heads, _dataset_row, "There are no datasets. `cubeyard dataset upload` adds one.")


@dataset.command()
def versions(name: DatasetName, project: Project = "default", as_json: ListJson = False) -> None:
    """List a dataset's versions, newest first."""
    with routes() as opened:
        read = versions_api.list_dataset_versions
        found = list(items_of(lambda at: opened.call(read, project, name, PageQuery(limit=PAGE, cursor=at))))
    show(found, as_json, ("VERSION", "HOLDS", "SIZE", "ADDED", "DESCRIPTION"), _version_row, "It has no versions.")


@dataset.command("show")
def show_version(reference: Reference, project: Project = "default", as_json: ListJson = False) -> None:
    """Show a version, with the statistics of a table's columns."""
    with routes() as opened:
        found = opened.call(versions_api.read_dataset_version, project, *split(reference))
    print_json(found.model_dump(mode="json")) if as_json else print_lines(version_lines(found))


@dataset.command()
def rows(reference: Reference, project: Project = "default", as_json: ListJson = False) -> None:
    """Show a table's first 100 rows."""
    with routes() as opened:
        found = opened.call(versions_api.read_dataset_version, project, *split(reference))
        if found.columns is None or found.rows is None:
            raise InvalidInputError(f"{found.reference} holds media, not rows. `cubeyard dataset files` lists them.")
    previewing.print_rows([column.model_dump() for column in found.columns], found.rows, as_json=as_json)


@dataset.command()
def files(reference: Reference, project: Project = "default", as_json: ListJson = False) -> None:
    """List a version's files."""
    with routes() as opened:
        version = opened.call(versions_api.read_dataset_version, project, *split(reference))
        found = list(transfers.files_of(opened, project, version))
    heads = ("PATH", "SIZE", "TYPE")
    show(found, as_json, heads, lambda file: (file.path, size_text(file.size), file.media_type), "It has no files.")


dataset.command()(transfers.download)


@dataset.command()
def delete(
    target: Target,
    every: Annotated[bool, typer.Option("--all", help="Needed to delete a whole dataset.")] = False,
    project: Project = "default",
) -> None:
    """Delete a version or a whole dataset, unless something depends on it."""
    if every == ("@" in target):
        raise typer.BadParameter("give DATASET@VERSION for one version, or DATASET --all for all of them.")
    with routes() as opened:
        if every:
            opened.call(api.delete_dataset, project, target)
        else:
            opened.call(versions_api.delete_dataset_version, project, *split(target))
    remark(f"{target} is deleted.")


def _dataset_row(view: DatasetView) -> Sequence[str]:
    newest = (str(view.latest.number), extent(view.latest)) if view.latest else ("-", "-")
    return view.name, view.kind, *newest, local_time(view.updated_at), shortened(view.description, 60)


def _version_row(view: DatasetVersionSummary) -> Sequence[str]:
    facts = extent(view), size_text(view.size), local_time(view.created_at)
    return str(view.number), *facts, shortened(view.description, 60)
