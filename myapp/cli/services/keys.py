"""`cubeyard service key`"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

import typer

from myapp.cli.calling import PAGE, checked, routes
from myapp.cli.durations import seconds_in
from myapp.cli.listing import show
from myapp.cli.runs.arguments import ListJson, Project, as_name
from myapp.cli.runs.text import local_time, print_json, print_lines, remark
from myapp.cli.services.arguments import Name
from myapp.database import utc_now
from myapp.rest import PageQuery
from myapp.serving.services.api import keys as api
from myapp.serving.services.inputs import NewServiceKey
from myapp.serving.services.views import ServiceKeyView

key = typer.Typer(no_args_is_help=True, help="Make, list and revoke its API keys.")
KeyName = Annotated[str, typer.Argument(metavar="KEY", callback=as_name, help="The key's name, such as its caller's.")]


@key.command()
def create(
    service: Name,
    name: KeyName,
    expires_in: Annotated[str | None, typer.Option(metavar="DURATION", help="Such as 720h.")] = None,
    rate: Annotated[float | None, typer.Option(metavar="N", help="Its own limit of requests a second.")] = None,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Print a new key, which is shown only now."""
    with routes() as opened:
        expiry = None if expires_in is None else utc_now() + timedelta(seconds=seconds_in("--expires-in", expires_in))
        wanted = checked(NewServiceKey, name=name, expires_at=expiry, requests_per_second=rate)
        made = opened.call(api.create_service_key, project, service, wanted)
    if as_json:
        print_json(made.model_dump(mode="json"))
    else:
        print_lines([made.key])


@key.command("list")
def list_keys(service: Name, project: Project = "default", as_json: ListJson = False) -> None:
    """List its keys."""
    with routes() as opened:
        found = opened.call(api.list_service_keys, project, service, PageQuery(limit=PAGE)).items
    show(found, as_json, ("NAME", "ENDS IN", "RATE", "CREATOR", "EXPIRES", "LAST USED"), _row, "It has none.")


@key.command()
def revoke(service: Name, name: KeyName, project: Project = "default") -> None:
    """Let a key open it no more."""
    with routes() as opened:
        opened.call(api.revoke_service_key, project, service, name)
    remark(f"Revoked {name}.")


def _row(view: ServiceKeyView) -> Sequence[str]:
    rate = f"{view.requests_per_second:g}/s" if view.requests_per_second else ""
    expires = "expired" if view.is_expired else local_time(view.expires_at) if view.expires_at else "never"
    return view.name, view.hint, rate, view.creator or "", expires, local_time(view.used_at) if view.used_at else ""
