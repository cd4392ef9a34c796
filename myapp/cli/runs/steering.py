"""`cubeyard stop`, `terminate`, `suspend` and `resume`"""

from typing import Annotated

import typer

from myapp.cli.runs.arguments import Parameters, RunArgument, as_text, parse_parameters
from myapp.cli.runs.gateway import Action, connect
from myapp.cli.runs.starting import remark_if_unattended
from myapp.cli.runs.text import remark
from myapp.cli.runs.watching import closing_words, conclude, short_id, watch

NoWait = Annotated[bool, typer.Option("--detach", "-d", help="Do not wait for the run's end.")]


def stop(run: RunArgument, detach: NoWait = False) -> None:
    """End a run's tasks, run its exit handlers, and wait for its end."""
    _end(run, "stop", detach)


def terminate(run: RunArgument, detach: NoWait = False) -> None:
    """End a run's tasks and exit handlers, and wait for its end."""
    _end(run, "terminate", detach)


def suspend(run: RunArgument) -> None:
    """Let the tasks that are running end, and start no other until `cubeyard resume`."""
    with connect() as gateway:
        found = gateway.steer(run, "suspend")
        remark(f"Run {found.name} is suspended. To go on: cubeyard resume {short_id(found)}")


def resume(
    run: RunArgument,
    task: Annotated[str | None, typer.Option(metavar="NAME", callback=as_text, help="The suspend step.")] = None,
    parameters: Parameters = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Never drive the run in this command.")] = False,
) -> None:
    """Resume the named step; or the run, if it is suspended; or else every step that waits.

    If no server or other command drives the run, this one does, to its end.
    """
    with connect() as gateway:
        found = gateway.resume(run, task, parse_parameters(parameters))
        remark(f"Run {found.name} is resumed.")
        if detach:
            remark_if_unattended(gateway, found)
        elif gateway.is_unattended(found.id):
            conclude(gateway, watch(gateway, found, logs=True), as_json=False)


def _end(run: str, action: Action, detach: bool) -> None:
    with connect() as gateway:
        found = gateway.steer(run, action)
        if detach:
            remark(f"Run {found.name} was asked to {action}.")
            remark_if_unattended(gateway, found)
        else:
            remark(*closing_words(watch(gateway, found, logs=False, after=("stopping", "terminating"))))
