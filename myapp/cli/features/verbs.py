"""`cubeyard feature`"""

from typing import Annotated

import typer

from cubeyard.wording import elapsed
from myapp.cli.calling import PAGE, checked, items_of, routes
from myapp.cli.features import definitions, online
from myapp.cli.features.definitions import Description, ViewName, text_option
from myapp.cli.listing import show
from myapp.cli.operations import result_of
from myapp.cli.runs.arguments import Detach, ListJson, Project, as_name, as_text
from myapp.cli.runs.gateway import connect
from myapp.cli.runs.starting import announce_submitted, start_and_follow
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, shortened, table
from myapp.cli.services.arguments import pairs_in
from myapp.features.api import feature_views as api
from myapp.features.api.training_sets import create_training_set
from myapp.features.inputs import MaterializationInput, TrainingSetInput
from myapp.features.views import FeatureViewView, MaterializationView
from myapp.rest import PageQuery

feature = typer.Typer(no_args_is_help=True, help="Define features, make training sets, and look values up.")
for verb in (definitions.entities, definitions.add_entity, definitions.delete_entity, definitions.create):
    feature.command()(verb)
feature.command("set")(definitions.adjust)
feature.command()(definitions.delete)


@feature.command("list")
def list_views(project: Project = "default", as_json: ListJson = False) -> None:
    """List feature views, newest first."""
    with routes() as opened:
        read, query = api.list_feature_views, api.FeatureViewsQuery
        found = list(items_of(lambda at: opened.call(read, project, query(limit=PAGE, cursor=at))))
    heads = ("VIEW", "ENTITY", "FEATURES", "DATA", "ONLINE", "MATERIALISED")
    show(found, as_json, heads, _view_row, "There are no feature views. `cubeyard feature create` makes one.")


@feature.command("show")
def show_view(name: ViewName, project: Project = "default", as_json: ListJson = False) -> None:
    """Show a feature view's definition and freshness."""
    with routes() as opened:
        view = opened.call(api.read_feature_view, project, name)
    print_json(view.model_dump(mode="json")) if as_json else print_lines(_view_lines(view))


@feature.command("training-set")
def training_set(
    name: Annotated[str, typer.Argument(metavar="DATASET", callback=as_name, help="It gets the new version.")],
    features: Annotated[list[str], typer.Argument(metavar="VIEW[:FEATURE]...")],
    rows: Annotated[str, text_option("--rows", "NAME[@NUMBER]", "The dataset with the keys, times and labels.")],
    time_column: Annotated[str, text_option("--time", "COLUMN", "Each row gets only what was known at this time.")],
    keys: Annotated[
        list[str] | None, typer.Option("--key", metavar="KEY=COLUMN", help="Where their names differ. Repeatable.")
    ] = None,
    timezone: Annotated[
        str | None, text_option("--timezone", "ZONE", "Of the rows' times that name no zone. By default the views'.")
    ] = None,
    full_names: Annotated[bool, typer.Option("--full-names", help="Name the columns VIEW__FEATURE.")] = False,
    description: Description = None,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Give each row the features that were known at its time, and print the new version."""
    with routes() as opened:
        about_rows = {"rows": rows, "time_column": time_column, "key_columns": pairs_in("--key", keys)}
        chosen = {"features": list(map(as_text, features)), "full_names": full_names, "timezone": timezone}
        body = checked(TrainingSetInput, name=name, description=description or "", **about_rows, **chosen)
        made = result_of(opened, opened.call(create_training_set, project, body))
    remark(*made["notes"])
    print_json(made) if as_json else print_lines([made["dataset"]])


@feature.command()
def materialize(
    name: ViewName,
    full: Annotated[bool, typer.Option("--full", help="Write all keys, not only those that have changed.")] = False,
    detach: Detach = False,
    project: Project = "default",
) -> None:
    """Bring a view's online values up to date, in a run."""
    with routes() as opened, connect() as gateway:
        body = MaterializationInput(full=full)
        start = api.materialize_feature_view
        start_and_follow(gateway, lambda: announce_submitted(opened.call(start, project, name, body)), detach, False)


@feature.command()
def history(name: ViewName, project: Project = "default", as_json: ListJson = False) -> None:
    """List a view's materialisations, newest first."""
    with routes() as opened:
        read = api.list_materializations
        found = list(items_of(lambda at: opened.call(read, project, name, PageQuery(limit=PAGE, cursor=at))))
    heads = ("STARTED", "TOOK", "ROWS", "KEYS", "WRITTEN", "REMARKS")
    show(found, as_json, heads, _history_row, f"{name} has never been materialised.")


feature.command("lookup")(online.look_up)
feature.command()(online.push)


def _data(view: FeatureViewView) -> str:
    return view.dataset or f"{view.source}: {view.table or ' '.join((view.query or '').split())}"


def _view_row(view: FeatureViewView) -> list[str]:
    last, data = view.freshness.last_success_at, shortened(_data(view), 40)
    return [
        view.name,
        view.entity,
        str(len(view.features)),
        data,
        view.freshness.state,
        local_time(last) if last else "",
    ]


def _view_lines(view: FeatureViewView) -> list[str]:
    freshness = view.freshness
    times = {
        "Materialised": freshness.last_success_at,
        "Newest event": freshness.newest_event_at,
        "Next due": freshness.next_due_at,
    }
    facts = {
        "View": [f"{view.name}, revision {view.revision}"],
        "Description": view.description.splitlines(),
        "Entity": [f"{view.entity}, by {', '.join(view.key_columns)}"],
        "Data": [_data(view)],
        "Time": [f"{view.time_column}, in {view.timezone} unless it names a zone"],
        "Known at": [view.known_column or "its event time"],
        "Time to live": [f"{view.ttl_seconds:,} s" if view.ttl_seconds else "for ever"],
        "Features": [f"{each.name}: {each.type}  {each.description}".rstrip() for each in view.features],
        "Cron": [view.cron or ""],
        "Online": [f"{freshness.state}. {freshness.cause}"],
        **{label: [local_time(time)] for label, time in times.items() if time},
    }
    return table([("" if at else name, line) for name, lines in facts.items() for at, line in enumerate(lines) if line])


def _history_row(each: MaterializationView) -> list[str]:
    counts = (f"{count:,}" for count in (each.rows_read, each.keys, each.keys_written))
    remarks = f"Failed: {each.failure}" if each.failure is not None else " ".join(["In full."] * each.full + each.notes)
    return [local_time(each.started_at), elapsed(each.started_at, each.finished_at), *counts, remarks]
