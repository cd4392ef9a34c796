"""`cubeyard run`, `retry`, `resubmit` and `wait`"""

from collections.abc import Callable
from typing import Annotated

import typer

from myapp.cli.runs.arguments import (
    Detach,
    IdempotencyKey,
    Parameters,
    Project,
    RunArgument,
    WorkflowJson,
    as_name,
    parse_parameters,
    read_input,
    read_pipeline,
)
from myapp.cli.runs.gateway import Gateway, RunRequest, connect
from myapp.cli.runs.interrupts import stopping_on_signals
from myapp.cli.runs.text import print_json, remark
from myapp.cli.runs.watching import conclude, short_id, watch
from myapp.runs.views import RunView, SubmittedRun


def run(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Python, YAML or JSON, or - for standard input.")],
    parameters: Parameters = None,
    supplied: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="FILE", help="Templates, ConfigMaps, Secrets or claims that it refers to."),
    ] = None,
    project: Project = "default",
    cluster: Annotated[
        str | None,
        typer.Option(metavar="NAME", callback=as_name, help="Where it runs: by default local, if the project has it."),
    ] = None,
    groups: Annotated[
        list[str] | None,
        typer.Option("--group", metavar="NAME", help="A resource group. Name several in the order of preference."),
    ] = None,
    priority: Annotated[int | None, typer.Option(metavar="N", help="Higher leaves the queue first.")] = None,
    experiment: Annotated[
        str | None, typer.Option(metavar="NAME", callback=as_name, help="Its experiment, which is made if need be.")
    ] = None,
    detach: Detach = False,
    idempotency_key: IdempotencyKey = None,
    as_json: WorkflowJson = False,
) -> None:
    """Run a pipeline to its end. Progress and logs go to standard error.

    Ctrl-C stops the run and waits for its exit handlers. A second one ends those too.
    """
    with connect() as gateway:
        values = parse_parameters(parameters)
        files = [read_pipeline(file, project, values), *map(read_input, supplied or ())]
        names = [str(as_name(name)) for name in groups or ()]
        request = RunRequest(
            files[0], files[1:], values, project, cluster, idempotency_key, experiment, names, priority
        )
        start_and_follow(gateway, lambda: announce_submitted(gateway.submit(request)), detach, as_json)


def retry(run: RunArgument, detach: Detach = False, as_json: WorkflowJson = False) -> None:
    """Run again what failed in a run, and keep what succeeded. It is followed as by `cubeyard run`."""
    with connect() as gateway:
        start_and_follow(gateway, lambda: gateway.steer(run, "retry"), detach, as_json)


def resubmit(
    run: RunArgument,
    parameters: Parameters = None,
    detach: Detach = False,
    idempotency_key: IdempotencyKey = None,
    as_json: WorkflowJson = False,
) -> None:
    """Start a new run of the same Workflow. It is followed as by `cubeyard run`."""
    with connect() as gateway:
        values = parse_parameters(parameters)
        start_and_follow(
            gateway, lambda: announce_submitted(gateway.resubmit(run, values, idempotency_key)), detach, as_json
        )


def wait(run: RunArgument, as_json: WorkflowJson = False) -> None:
    """Wait for a run to end, and exit with 0 if it succeeded. Ctrl-C does not stop the run."""
    with connect() as gateway:
        found = gateway.run(run)
        ended = found if found.finished_at else watch(gateway, found, logs=False)
        conclude(gateway, ended, as_json=as_json)


def remark_if_unattended(gateway: Gateway, run: RunView) -> None:
    if gateway.is_unattended(run.id):
        remark(f"No server runs on this home, so the run waits for `cubeyard up` or `cubeyard wait {short_id(run)}`.")


def announce_submitted(submitted: SubmittedRun) -> RunView:
    verb = "was submitted" if submitted.created else "was submitted earlier with this key"
    remark(*map(str, submitted.warnings), f"Run {submitted.run.name} ({short_id(submitted.run)}) {verb}.")
    return submitted.run


def start_and_follow(gateway: Gateway, start: Callable[[], RunView], detach: bool, as_json: bool) -> None:
    if detach:
        started = start()
        if as_json:
            print_json(gateway.workflow(started.id))
        else:
            print(started.id, flush=True)
        remark_if_unattended(gateway, started)
        return
    with stopping_on_signals(gateway) as aim_at:
        started = start()
        aim_at(started.id)
        ended = watch(gateway, started, logs=True, after=("queued", "retried"))  # warnings were given already
    conclude(gateway, ended, as_json=as_json)
