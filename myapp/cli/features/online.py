"""Looks online values up, and pushes fresh ones."""

import json
from typing import Annotated, Any

import typer

from myapp.cli.calling import checked, routes
from myapp.cli.listing import tell
from myapp.cli.runs.arguments import ListJson, Project, as_text
from myapp.cli.runs.text import local_time, print_json, print_lines, table
from myapp.cli.services.arguments import pairs_in
from myapp.errors import InvalidInputError
from myapp.features.online.api import look_up_features, push_features
from myapp.features.online.views import FeatureLookupInput, FeaturePushInput


def look_up(
    features: Annotated[list[str], typer.Argument(metavar="VIEW[:FEATURE]...")],
    keys: Annotated[list[str], typer.Option("--key", "-k", metavar="NAME=VALUE", help="Of the entity. Repeatable.")],
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Show one entity's latest values."""
    with routes() as opened:
        asked = {"features": list(map(as_text, features)), "entities": [pairs_in("--key", keys)]}
        found = opened.call(look_up_features, project, checked(FeatureLookupInput, **asked, full_names=not as_json))
    if as_json:
        print_json(found.model_dump(mode="json"))
        return
    [row], lines = found.rows, [["FEATURE", "VALUE", "STATUS", "EVENT TIME"]]
    for feature in found.features:
        held = row.views[feature.view]
        value = json.dumps(row.values[feature.name], ensure_ascii=False) if held.status == "present" else ""
        name = f"{feature.view}:{feature.name.removeprefix(f'{feature.view}__')}"
        lines.append([name, value, held.status, local_time(held.event_time) if held.event_time else ""])
    print_lines(table(lines))


def push(
    view: Annotated[str, typer.Argument(metavar="VIEW", callback=as_text)],
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(metavar="FILE", help="One JSON object a line. `-` is standard input.")
    ],
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Write fresh values to the online store."""
    with routes() as opened:
        rows = [_row(line, number) for number, line in enumerate(file, 1) if line.strip()]
        pushed = opened.call(push_features, project, view, checked(FeaturePushInput, rows=rows))
    tell(pushed, f"Written: {pushed.written:,}. Superseded by newer rows: {pushed.superseded:,}.", as_json=as_json)


def _row(line: bytes, number: int) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise InvalidInputError(f'Line {number} is not a JSON object such as {{"customer_id": 7, "spend": 1.5}}.')
    return row
