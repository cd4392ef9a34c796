"""`cubeyard debug` and `cubeyard attach`"""

from typing import Annotated

import typer

from myapp.cli.calling import checked, routes
from myapp.cli.runs.arguments import Attempt, Project, RunArgument, as_text, one_node
from myapp.cli.runs.consoles import attend_console, require_terminal
from myapp.cli.runs.gateway import connect
from myapp.cli.workloads.arguments import Cluster, Group, Name, find_workload
from myapp.terminals.api import create_terminal
from myapp.terminals.requests import TerminalInput


def debug(
    run: RunArgument,
    task: Annotated[str, typer.Argument(metavar="TASK", callback=as_text, help="A task's name or id.")],
    attempt: Attempt = None,
    cluster: Cluster = None,
    group: Group = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Print the terminal's id and do not attach.")] = False,
) -> None:
    """Open a shell in a task's own environment, where `rerun` runs its command again. Exits with the shell's code.

    Ctrl-] leaves the shell running, and `cubeyard attach` returns to it.
    """
    with connect() as gateway:
        if not detach:
            require_terminal()
        found = gateway.run(run)
        node = one_node(gateway, found.id, task, attempt)
    with routes() as opened:
        body = checked(TerminalInput, run=found.id, task=node.id, attempt=attempt, cluster=cluster, group=group)
        terminal = opened.call(create_terminal, found.project, body)
    if detach:
        print(terminal.id)
    else:
        raise SystemExit(attend_console(terminal.id))


def attach(name: Name, project: Project = "default") -> None:
    """Return to the shell of one of your terminals or image shells. Ctrl-] leaves it running."""
    with routes() as opened:
        found = find_workload(opened, project, name)
    raise SystemExit(attend_console(found.id))
