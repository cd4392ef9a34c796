"""The verbs that make, change and delete entities and feature views."""

import re
from typing import Annotated, Any

import typer

from myapp.cli.calling import PAGE, checked, items_of, routes
from myapp.cli.durations import seconds_in
from myapp.cli.listing import show, tell
from myapp.cli.operations import result_of
from myapp.cli.runs.arguments import ListJson, Project, as_name, as_text
from myapp.cli.runs.text import remark, shortened
from myapp.features.api import entities as entities_api
from myapp.features.api import feature_views as api
from myapp.features.inputs import EntityInput, FeatureViewChange, FeatureViewInput, FeatureViewSettings
from myapp.features.views import EntityView
from myapp.rest import PageQuery

_NONE = "none"


def text_option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, callback=as_text, help=help)


ViewName = Annotated[str, typer.Argument(metavar="VIEW", callback=as_name, help="The feature view's name.")]
Description = Annotated[str | None, text_option("--description", "TEXT", "What it holds.")]
Zone = Annotated[str, text_option("--timezone", "ZONE", "Of dates, and of times that name no zone.")]
_EntityName = Annotated[str, typer.Argument(metavar="ENTITY", callback=as_name, help="The entity's name.")]
_Ttl = Annotated[str | None, text_option("--ttl", "DURATION", "How long a value counts: 30d, 12h, or `none`.")]
_Cron = Annotated[str | None, text_option("--cron", "CRON", "When to materialise it, or `none`.")]


def entities(project: Project = "default", as_json: ListJson = False) -> None:
    """List entities, newest first."""
    with routes() as opened:
        read = entities_api.list_entities
        found = list(items_of(lambda at: opened.call(read, project, PageQuery(limit=PAGE, cursor=at))))
    heads = ("ENTITY", "KEYS", "VIEWS", "DESCRIPTION")
    show(found, as_json, heads, _entity_row, "There are no entities. `cubeyard feature add-entity` adds one.")


def add_entity(
    name: _EntityName,
    keys: Annotated[
        list[str], typer.Option("--key", metavar="NAME[:TYPE]", help="`text` unless it is `integer`. Repeatable.")
    ],
    description: Description = None,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Add what features describe, such as a customer."""
    with routes() as opened:
        body = checked(EntityInput, name=name, keys=list(map(_typed, keys)), description=description or "")
        added = opened.call(entities_api.create_entity, project, body)
    tell(added, f"Added the entity {name}.", as_json=as_json)


def delete_entity(name: _EntityName, project: Project = "default") -> None:
    """Delete an entity that has no feature views."""
    with routes() as opened:
        opened.call(entities_api.delete_entity, project, name)
    remark(f"Deleted the entity {name}.")


def create(
    name: ViewName,
    entity: Annotated[str, text_option("--entity", "NAME", "What it describes.")],
    time_column: Annotated[str, text_option("--time", "COLUMN", "The time that a row is about.")],
    dataset: Annotated[
        str | None, text_option("--dataset", "NAME[@NUMBER]", "By default it follows the newest.")
    ] = None,
    source: Annotated[str | None, text_option("--source", "NAME", "With --table or --query.")] = None,
    table: Annotated[str | None, text_option("--table", "NAME", "Of the source.")] = None,
    query: Annotated[str | None, text_option("--query", "SQL", "For the source.")] = None,
    known_column: Annotated[str | None, text_option("--known", "COLUMN", "When a row became known.")] = None,
    features: Annotated[
        list[str] | None, typer.Option("--feature", metavar="COLUMN[:TYPE]", help="Repeatable. By default all others.")
    ] = None,
    key_columns: Annotated[
        list[str] | None, typer.Option("--key-column", metavar="COLUMN", help="One for each key, if not of its name.")
    ] = None,
    timezone: Zone = "UTC",
    ttl: _Ttl = None,
    cron: _Cron = None,
    description: Description = None,
    replace: Annotated[bool, typer.Option("--replace", help="Redefine the view of this name.")] = False,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Check a feature view against its data, and make it."""
    with routes() as opened:
        fields = {
            **{"entity": entity, "dataset": dataset, "source": source, "table": table, "query": query},
            **{"time_column": time_column, "known_column": known_column, "timezone": timezone},
            "features": [_typed(each) for each in features or ()] or None,
            "key_columns": [as_text(each) for each in key_columns or ()] or None,
            **_settings(ttl, cron, description),
        }
        if replace:
            started = opened.call(api.replace_feature_view, project, name, checked(FeatureViewChange, **fields))
        else:
            started = opened.call(api.create_feature_view, project, checked(FeatureViewInput, name=name, **fields))
        result_of(opened, started)
        saved = opened.call(api.read_feature_view, project, name)
    listed = shortened(", ".join(f"{each.name} ({each.type})" for each in saved.features), 400)
    tell(saved, f"Saved {name} with {listed}. {saved.freshness.cause}", as_json=as_json)


def adjust(
    name: ViewName,
    ttl: _Ttl = None,
    cron: _Cron = None,
    description: Description = None,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Change a view's time to live, cron or description. Its online values stay."""
    with routes() as opened:
        body = checked(FeatureViewSettings, **_settings(ttl, cron, description))
        changed = opened.call(api.adjust_feature_view, project, name, body)
    tell(changed, f"Changed {name}.", as_json=as_json)


def delete(name: ViewName, project: Project = "default") -> None:
    """Delete a feature view with its online values and its schedule."""
    with routes() as opened:
        opened.call(api.delete_feature_view, project, name)
    remark(f"Deleted the feature view {name}.")


def _settings(ttl: str | None, cron: str | None, description: str | None) -> dict[str, object]:
    """Only those that were given."""
    settings: dict[str, object] = {} if description is None else {"description": description}
    if ttl is not None:
        days = re.fullmatch(r"(\d{1,9})d", ttl)
        settings["ttl_seconds"] = None if ttl == _NONE else int(days[1]) * 86400 if days else seconds_in("--ttl", ttl)
    if cron is not None:
        settings["cron"] = None if cron == _NONE else cron
    return settings


def _typed(text: str) -> dict[str, str]:
    """A name that holds a colon needs its type after it."""
    name, _, kind = (as_text(text) or "").rpartition(":")
    return {"name": name, "type": kind} if name else {"name": text}


def _entity_row(entity: EntityView) -> list[str]:
    keys = ", ".join(f"{key.name} ({key.type})" for key in entity.keys)
    return [entity.name, keys, shortened(", ".join(entity.views), 60), shortened(entity.description, 60)]
