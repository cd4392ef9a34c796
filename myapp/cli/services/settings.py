"""The verbs that change a service with no rollout."""

from typing import Annotated, Any

import typer

from cubeyard.workflow.quantities import parse_quantity
from myapp.cli.calling import Routes, routes
from myapp.cli.listing import tell
from myapp.cli.runs.arguments import ListJson, Project
from myapp.cli.services import arguments as flags
from myapp.cli.services.arguments import Name, body_of, given, or_none, scaling_from, seconds
from myapp.cli.services.wording import limits_in_words, scaling_in_words
from myapp.errors import InvalidInputError
from myapp.serving.services.api.services import change_service
from myapp.serving.services.inputs import ServiceChange
from myapp.serving.services.views import ServiceView


def scale(
    name: Name,
    count: Annotated[int | None, typer.Argument(metavar="[REPLICAS]", help="Exactly so many.")] = None,
    least: flags.Least = None,
    most: flags.Most = None,
    targets: flags.Targets = None,
    window: Annotated[str | None, typer.Option(metavar="DURATION", help="Shrink only after so long.")] = None,
    idle: Annotated[
        str | None, typer.Option(metavar="DURATION", help="With --min 0, go to zero after so long.")
    ] = None,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Choose how many replicas it has, and what makes them more."""
    with routes() as opened:
        if count is not None:
            if count < 1 or least is not None or most is not None:
                raise InvalidInputError(
                    "Give a number from 1, or else --min and --max. --min 0 scales to zero when idle."
                )
            least = most = count
        times = given(stabilization_seconds=seconds("--window", window), idle_seconds=seconds("--idle", idle))
        view = _change(opened, project, name, given(scaling=scaling_from(least, most, targets) | times))
    tell(view, f"{name} has {scaling_in_words(view.scaling)}.", as_json=as_json)


def change(
    name: Name,
    rate: Annotated[str | None, typer.Option(metavar="N", help="The most requests a second, or `none`.")] = None,
    burst: Annotated[int | None, typer.Option(metavar="N", help="How many may come at once above that.")] = None,
    max_body: Annotated[str | None, typer.Option(metavar="SIZE", help="The largest request, such as 16Mi.")] = None,
    max_in_flight: Annotated[int | None, typer.Option(metavar="N", help="Requests under way at a replica.")] = None,
    timeout: Annotated[str | None, typer.Option(metavar="DURATION", help="The longest silence of a replica.")] = None,
    wait: Annotated[str | None, typer.Option(metavar="DURATION", help="How long a request waits for one.")] = None,
    needs_key: flags.NeedsKey = None,
    description: flags.Description = None,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Change its limits, its description, or whether it needs a key."""
    with routes() as opened:
        limits = or_none("requests_per_second", rate, "none") | given(
            burst=burst,
            max_body_bytes=None if max_body is None else _bytes_in(max_body),
            max_in_flight=max_in_flight,
            timeout_seconds=seconds("--timeout", timeout),
            wait_seconds=seconds("--wait", wait),
        )
        view = _change(opened, project, name, given(limits=limits, needs_key=needs_key, description=description))
    tell(view, f"Changed {name}." + f" Its limits: {limits_in_words(view.limits)}." * bool(limits), as_json=as_json)


def _change(opened: Routes, project: str, name: str, fields: dict[str, Any]) -> ServiceView:
    if not fields:
        raise InvalidInputError("Nothing to change was given. --help lists the options.")
    return opened.call(change_service, project, name, body_of(ServiceChange, fields))


def _bytes_in(text: str) -> int:
    try:
        return int(parse_quantity(text))
    except ValueError:
        raise InvalidInputError(f"--max-body {text!r} is no size. Write one such as 512Ki or 16Mi.") from None
