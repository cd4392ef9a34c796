"""`cubeyard tensorboard`."""

from typing import Annotated

import typer

from myapp.cli.calling import checked, routes
from myapp.cli.notebooks.opening import show_address
from myapp.cli.runs.arguments import ListJson, Project, as_name, as_text
from myapp.cli.workloads import arguments as flags
from myapp.cli.workloads.verbs import add_verbs
from myapp.notebooks.api import tensorboards

tensorboard = typer.Typer(no_args_is_help=True, help="TensorBoard, on a workspace's folder or on a run's logs.")


@tensorboard.command("open")
def open_tensorboard(
    folder: Annotated[str | None, typer.Argument(callback=as_text, help="Such as /workspaces/shared/logs.")] = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", callback=as_name, help="Open this run's logs.")
    ] = None,
    task: Annotated[str | None, typer.Option(metavar="NAME", callback=as_text, help="Of this task.")] = None,
    image: flags.Image = None,
    cpu: flags.Cpu = None,
    memory: flags.Memory = None,
    cluster: flags.Cluster = None,
    group: flags.Group = None,
    idle: flags.Idle = None,
    detach: flags.NoWait = False,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Start one and print its address. Yours for the same logs is used again."""
    with routes() as opened:
        setup = flags.setup_from(image, cpu, memory, None, cluster, group, idle)
        body = checked(tensorboards.TensorboardInput, folder=folder, run=run, node=task, **setup)
        show_address(opened, opened.call(tensorboards.open_tensorboard, project, body), detach=detach, as_json=as_json)


add_verbs(tensorboard, ("tensorboard",))
