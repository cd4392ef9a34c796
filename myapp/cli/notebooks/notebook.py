"""`cubeyard notebook`."""

import time
from typing import Annotated, Literal

import typer

from myapp.cli.calling import checked, routes
from myapp.cli.listing import show
from myapp.cli.notebooks.opening import show_address
from myapp.cli.runs.arguments import ListJson, Project, as_name
from myapp.cli.runs.text import remark
from myapp.cli.workloads import arguments as flags
from myapp.cli.workloads.verbs import add_verbs
from myapp.notebooks.api import notebooks, programs
from myapp.notebooks.api.programs import ProgramView
from myapp.workloads import api

_KINDS = ("jupyterlab", "vscode")
_POLL_SECONDS = 0.5

notebook = typer.Typer(no_args_is_help=True, help="JupyterLab and VS Code, on the files that pipelines see.")


@notebook.command()
def create(
    name: Annotated[str | None, typer.Argument(callback=as_name, help="Its name. Without it, one is made.")] = None,
    kind: Annotated[Literal["jupyterlab", "vscode"], typer.Option(help="The program.")] = "jupyterlab",
    image: flags.Image = None,
    cpu: flags.Cpu = None,
    memory: flags.Memory = None,
    gpus: flags.Gpus = None,
    cluster: flags.Cluster = None,
    group: flags.Group = None,
    idle: flags.Idle = None,
    detach: flags.NoWait = False,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Make and start one, and print its address."""
    with routes() as opened:
        setup = flags.setup_from(image, cpu, memory, gpus, cluster, group, idle)
        view = opened.call(
            notebooks.create_notebook, project, checked(notebooks.NotebookInput, name=name, kind=kind, **setup)
        )
        show_address(opened, view, detach=detach, as_json=as_json)


@notebook.command("open")
def open_notebook(name: flags.Name, project: Project = "default", as_json: ListJson = False) -> None:
    """Print its address, and start it first if it is stopped."""
    with routes() as opened:
        view = opened.call(api.start_workload, flags.find_workload(opened, project, name, _KINDS).id)
        show_address(opened, view, detach=False, as_json=as_json)


add_verbs(notebook, _KINDS)


@notebook.command("programs")
def list_programs(as_json: ListJson = False) -> None:
    """Say whether the local cluster has JupyterLab, VS Code and TensorBoard."""
    with routes() as opened:
        found = opened.call(programs.list_programs).items
    show(found, as_json, ("NAME", "INSTALLED", "NEXT STEP"), _row, "There are none.")


@notebook.command()
def install(program: Annotated[str, typer.Argument(callback=as_name, help="jupyterlab or tensorboard.")]) -> None:
    """Install a program for the local cluster. Only an admin may."""
    with routes() as opened:
        view, shown = opened.call(programs.install_program, program), 0
        while view.installation and (shown or not view.installed):
            lines = view.installation.log.splitlines()
            is_running = view.installation.state == "running"
            whole = lines[:-1] if is_running else lines
            remark(*whole[shown:])
            shown = len(whole)
            if not is_running:
                break
            time.sleep(_POLL_SECONDS)
            view = opened.call(programs.read_program, program)
    if not view.installed:
        remark(f"{view.title} was not installed. {view.installation.cause if view.installation else ''}")
        raise SystemExit(1)
    remark(f"{view.title} is installed.")


def _row(view: ProgramView) -> tuple[str, str, str]:
    return view.name, "yes" if view.installed else "no", view.advice or ""
