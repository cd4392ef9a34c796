"""`cubeyard labelling`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from cubeyard.client.dataset_files import LocalFiles
from myapp.cli.calling import PAGE, checked, items_of, routes
from myapp.cli.copying import explained
from myapp.cli.datasets import choices
from myapp.cli.datasets.transfers import advice_for, send_files
from myapp.cli.listing import show, tell
from myapp.cli.operations import result_of
from myapp.cli.runs.arguments import ListJson, Project, as_name, as_text
from myapp.cli.runs.text import print_json, print_lines, remark, table
from myapp.data.operations.api import read_operation
from myapp.errors import InvalidInputError
from myapp.labelling.annotations import Medium, Task
from myapp.labelling.api import exchanging
from myapp.labelling.api import projects as api
from myapp.labelling.inputs import Format, LabelExportInput, LabelImportInput, LabellingProjectInput, PrelabelInput
from myapp.labelling.views import LabellingProjectView

labelling = typer.Typer(no_args_is_help=True, help="Make labelling projects, and import, export and pre-label.")
_Name = Annotated[str, typer.Argument(metavar="NAME", callback=as_name, help="The labelling project's.")]
_Format = Annotated[Format, typer.Option(help="COCO and YOLO hold only boxes.")]
_SHOWN_PROBLEMS = 20


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, callback=as_text, help=help)


@labelling.command()
def create(
    name: _Name,
    dataset: Annotated[str, typer.Argument(metavar="DATASET[@VERSION]", callback=as_text, help="What is labelled.")],
    task: Annotated[Task, typer.Option(help="Classes of whole items, boxes on images or spans in text.")] = "classes",
    label: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A label. Repeatable.")] = None,
    several: Annotated[bool, typer.Option("--several", help="An item may have any number of classes.")] = False,
    medium: Annotated[Medium | None, typer.Option(help="Which of the dataset's files are items.")] = None,
    text_column: Annotated[str | None, _text("NAME", "Of a table.")] = None,
    instructions: Annotated[str, _text("TEXT", "For those who label.")] = "",
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Make a labelling project over a dataset version."""
    body: dict[str, Any] = {"name": name, "dataset": dataset, "task": task, "several": several, "medium": medium}
    body |= {"text_column": text_column, "instructions": instructions}
    with routes() as opened:
        given = checked(LabellingProjectInput, labels=[{"name": each} for each in label or ()], **body)
        listing = opened.call(api.create_labelling_project, project, given).operation
        result_of(opened, opened.call(read_operation, project, listing or ""))
        made = opened.call(api.read_labelling_project, project, name)
    remark(*made.left_out)
    tell(made, f"Made {name}, with {made.counts.total:,} items of {made.dataset}.", as_json=as_json)


@labelling.command("list")
def list_projects(project: Project = "default", as_json: ListJson = False) -> None:
    """List labelling projects, newest first."""
    with routes() as opened:
        read, query = api.list_labelling_projects, api.LabellingProjectsQuery
        found = list(items_of(lambda at: opened.call(read, project, query(limit=PAGE, cursor=at))))
    none = "There are no labelling projects. `cubeyard labelling create` makes one."
    show(found, as_json, ("NAME", "DATASET", "TASK", "ITEMS", "DONE", "ACCEPTED"), _row, none)


@labelling.command("show")
def show_progress(name: _Name, project: Project = "default", as_json: ListJson = False) -> None:
    """Show its progress by state, label and person."""
    with routes() as opened:
        progress = opened.call(api.read_labelling_progress, project, name)
        names = {each.id: each.name for each in opened.call(api.read_labelling_project, project, name).labels}
    if as_json:
        return print_json(progress.model_dump(mode="json"))
    states = [(state, f"{count:,}") for state, count in progress.counts]
    labels = [(names.get(each.label, "-"), f"{each.items:,}", f"{each.annotations:,}") for each in progress.labels]
    people = [
        (each.username, *(f"{n:,}" for n in (each.labelled, each.returned, each.reviewed))) for each in progress.people
    ]
    lines = [*table([("STATE", "ITEMS"), *states]), "", *table([("LABEL", "ITEMS", "ANNOTATIONS"), *labels])]
    return print_lines(
        [*lines, "", *table([("PERSON", "LABELLED", "RETURNED", "REVIEWED"), *people])] if people else lines
    )


@labelling.command()
def prelabel(
    name: _Name,
    service: Annotated[str, typer.Argument(metavar="SERVICE", callback=as_name, help="Whose model labels.")],
    threshold: Annotated[float | None, typer.Option(metavar="SCORE", help="What scores lower is left out.")] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="CLASS=LABEL", help="The label of a model's class. Repeatable."),
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Also replace what a model has said before.")] = False,
    limit: Annotated[int | None, typer.Option(metavar="COUNT", help="At most so many items.")] = None,
    path: Annotated[str, _text("PATH", "Where a plain service is asked.")] = "predict",
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Have a service's model label the items that no person has."""
    with routes() as opened:
        if odd := next((each for each in names or () if "=" not in each), None):
            raise InvalidInputError(f"--name takes CLASS=LABEL, and {odd!r} has no equals sign.")
        body = {"threshold": threshold, "again": again, "limit": limit, "path": path}
        given = checked(PrelabelInput, service=service, names=dict(each.split("=", 1) for each in names or ()), **body)
        result = result_of(opened, opened.call(exchanging.prelabel_items, project, name, given))
    _report(result, f"{result['model']} has pre-labelled {result['items']:,} items.", as_json=as_json)


@labelling.command("import")
def import_labels(
    context: typer.Context,
    name: _Name,
    source: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="A file, a folder or an archive here.")
    ] = None,
    *,
    labels_format: Annotated[Format, typer.Option("--format", help="COCO and YOLO hold only boxes.")],
    dataset: Annotated[str | None, _text("DATASET[@VERSION]", "Take the files from it instead.")] = None,
    path: Annotated[str | None, _text("PATH", "The file or folder among them that holds the labels.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Also replace labels that are done.")] = False,
    add_labels: Annotated[bool, typer.Option(help="Add the labels that it lacks.")] = True,
    encoding: choices.Encoding = None,
    delimiter: choices.Delimiter = None,
    header_line: choices.HeaderLine = None,
    decimal: choices.Decimal = None,
    skip_bad_rows: choices.SkipBadRows = False,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Take labels from another tool's files, and name what could not be taken."""
    with routes() as opened, explained():
        if (source is None) == (dataset is None):
            raise InvalidInputError("Give either a PATH or --dataset.")
        body = {"dataset": dataset, "path": path, "overwrite": overwrite, "add_labels": add_labels}
        given = checked(LabelImportInput, format=labels_format, options=choices.read_options(context), **body)
        if source is not None:
            given.upload = send_files(opened, project, LocalFiles(source))
        result = result_of(opened, opened.call(exchanging.import_labels, project, name, given), advice_for)
    said = f"Imported {result['annotations']:,} annotations of {result['items']:,} items."
    said += f" New labels: {', '.join(result['labels_added'])}." if result["labels_added"] else ""
    said += f" Items that keep the labels that they had: {result['kept']:,}." if result["kept"] else ""
    _report(result, said, as_json=as_json)


@labelling.command()
def export(
    name: _Name,
    format: _Format,
    dataset: Annotated[str | None, _text("NAME", "Which gets the version. By default NAME-FORMAT.")] = None,
    include: Annotated[
        Literal["accepted", "done", "all"], typer.Option(help="With all, also a model's labels, marked as such.")
    ] = "done",
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Publish the labels and their items as a new dataset version."""
    with routes() as opened:
        given = checked(LabelExportInput, format=format, dataset=dataset, include=include)
        result = result_of(opened, opened.call(exchanging.export_labels, project, name, given))
    _report(result, f"Exported {result['items']:,} items as {result['dataset']}.", as_json=as_json)


@labelling.command()
def delete(name: _Name, project: Project = "default") -> None:
    """Delete a labelling project with all its labels. Its dataset and its exports stay."""
    with routes() as opened:
        opened.call(api.delete_labelling_project, project, name)
    remark(f"{name} is deleted.")


def _row(view: LabellingProjectView) -> Sequence[str]:
    counts = (view.counts.total, view.counts.done, view.counts.accepted)
    return view.name, view.dataset, view.task, *(f"{each:,}" for each in counts)


def _report(result: dict[str, Any], sentence: str, *, as_json: bool) -> None:
    remark(*(f"{each['place']}: {each['message']}" for each in result.get("problems", [])[:_SHOWN_PROBLEMS]))
    if (more := result.get("problem_count", 0) - _SHOWN_PROBLEMS) > 0:
        remark(f"There are {more:,} more problems. --json lists the first 1,000.")
    remark(sentence)
    if as_json:
        print_json(result)
