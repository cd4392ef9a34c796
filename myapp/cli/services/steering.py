"""The verbs that move a service's traffic, and that switch it on and off."""

from typing import Annotated

import typer

from myapp.cli.calling import Routes, routes
from myapp.cli.runs.arguments import ListJson, Project
from myapp.cli.runs.text import remark
from myapp.cli.services.arguments import Header, MaxErrors, Name, Number, To, body_of, given, rule_from
from myapp.cli.services.awaiting import Follower
from myapp.cli.workloads.arguments import NoWait
from myapp.errors import ConflictError, InvalidInputError
from myapp.serving.services.api import revisions, services
from myapp.serving.services.inputs import Rollback
from myapp.serving.services.views import ServiceView
from myapp.serving.specs import Rollout


def traffic(
    name: Name,
    percent: Annotated[float | None, typer.Argument(metavar="[PERCENT]", help="Its new share.")] = None,
    revision: Number = None,
    header: Header = None,
    max_errors: MaxErrors = None,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Change what a canary or a shadow gets."""
    with routes() as opened:
        if not (fields := given(percent=percent) | rule_from(header, max_errors)):
            raise InvalidInputError(
                "Give a percentage, --header or --max-errors. `cubeyard service show` has the shares."
            )
        follower, number = Follower(opened, project, name), revision or _on_trial(opened, project, name)
        opened.call(revisions.change_rollout, project, name, number, body_of(Rollout, fields))
        follower.conclude(as_json=as_json)


def promote(
    name: Name, revision: Number = None, detach: NoWait = False, project: Project = "default", as_json: ListJson = False
) -> None:
    """Let a canary or a shadow replace the stable revision."""
    with routes() as opened:
        follower, number = Follower(opened, project, name), revision or _on_trial(opened, project, name)
        opened.call(revisions.promote_revision, project, name, number)
        follower.conclude(as_json=as_json, is_well=detach or follower.until_rolled_out(number))


def withdraw(name: Name, revision: Number = None, project: Project = "default", as_json: ListJson = False) -> None:
    """End a canary, a shadow or a rollout."""
    with routes() as opened:
        follower, number = Follower(opened, project, name), revision or _on_trial(opened, project, name, "next")
        opened.call(revisions.withdraw_revision, project, name, number)
        follower.conclude(as_json=as_json)


def rollback(
    name: Name, to: To = None, detach: NoWait = False, project: Project = "default", as_json: ListJson = False
) -> None:
    """Withdraw a rollout and the canaries. With none, go back to the revision before."""
    with routes() as opened:
        follower = Follower(opened, project, name)
        _see_through(follower, opened.call(services.roll_service_back, project, name, Rollback(to=to)), detach, as_json)


def restart(name: Name, detach: NoWait = False, project: Project = "default", as_json: ListJson = False) -> None:
    """Replace its replicas one by one."""
    with routes() as opened:
        follower = Follower(opened, project, name)
        _see_through(follower, opened.call(services.restart_service, project, name), detach, as_json)


def start(name: Name, detach: NoWait = False, project: Project = "default", as_json: ListJson = False) -> None:
    """Start one that is stopped."""
    with routes() as opened:
        follower = Follower(opened, project, name)
        _see_through(follower, opened.call(services.start_service, project, name), detach, as_json)


def stop(name: Name, detach: NoWait = False, project: Project = "default", as_json: ListJson = False) -> None:
    """End its replicas and refuse requests. It keeps its revisions and keys."""
    with routes() as opened:
        follower = Follower(opened, project, name)
        opened.call(services.stop_service, project, name)
        if not detach:
            follower.until_down()
        follower.conclude(as_json=as_json)


def delete(name: Name, project: Project = "default") -> None:
    """Delete it with its keys and history. The models stay."""
    with routes() as opened:
        opened.call(services.delete_service, project, name)
    remark(f"Deleted {name}.")


def _see_through(follower: Follower, view: ServiceView, detach: bool, as_json: bool) -> None:
    coming = next((each.number for each in view.revisions if each.role == "next"), None)
    is_well = detach or (follower.until_rolled_out(coming) if coming else follower.until_settled())
    follower.conclude(as_json=as_json, is_well=is_well)


def _on_trial(opened: Routes, project: str, name: str, *further_roles: str) -> int:
    live = opened.call(services.read_service, project, name).revisions
    numbers = [each.number for each in live if each.role in ("canary", "shadow", *further_roles)]
    if not numbers:
        raise ConflictError(f"{name} has no canary or shadow. `cubeyard service deploy --canary 10` makes one.")
    if len(numbers) > 1:
        raise InvalidInputError(f"{name} is trying revisions {', '.join(map(str, numbers))}. Name one with --revision.")
    return numbers[0]
