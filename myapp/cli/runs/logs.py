"""`cubeyard logs`"""

import os
import sys
from contextlib import closing
from typing import Annotated

import typer

from cubeyard.narration import Lines
from myapp.cli.runs.arguments import Attempt, RunArgument, TaskArgument, as_text, no_such_task
from myapp.cli.runs.gateway import connect
from myapp.errors import NotFoundError
from myapp.runs.views import LARGEST_NUMBER, NodeSummary, StreamQuery


def logs(
    run: RunArgument,
    task: TaskArgument = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the task or the run ends.")] = False,
    tail: Annotated[
        int | None, typer.Option(min=0, max=LARGEST_NUMBER, metavar="N", help="Only the last N lines of each log.")
    ] = None,
    container: Annotated[
        str | None,
        typer.Option(
            *("--container", "--member", "-c"),
            metavar="NAME",
            callback=as_text,
            help="Only this container, or this member of a gang, such as worker-1.",
        ),
    ] = None,
    attempt: Attempt = None,
) -> None:
    """Print what a run's tasks printed. Unless TASK has just one log, each line starts with its task's name."""
    with connect() as gateway:
        found = gateway.run(run)
        if attempt and attempt > found.attempt:
            raise NotFoundError(f"The run {found.name} has no attempt {attempt}. Its last is {found.attempt}.")
        nodes = [] if task is None else gateway.nodes(found.id, task, attempt)
        if task is not None and not nodes and (found.finished_at or not follow):
            raise no_such_task(run, task)
        if len(nodes) == 1 and nodes[0].type == "Container":  # its output is a log of the task around it
            task, container = nodes[0].owner_id, nodes[0].display_name
            nodes = gateway.nodes(found.id, task, attempt)
        terminal = sys.stdout.isatty()
        styled = terminal and not os.environ.get("NO_COLOR")
        lines = Lines(terminal=terminal, labelled=not _is_one_log(nodes, container), styled=styled)
        query = StreamQuery(include=["logs"], follow=follow, attempt=attempt, task=task, container=container, tail=tail)
        with closing(gateway.follow(found.id, query)) as updates:
            for update in updates:
                _write("".join(map(lines.add, update.logs)))
        _write(lines.end())
        if task is not None and not nodes and not gateway.nodes(found.id, task, attempt):
            raise no_such_task(run, task)


def _is_one_log(nodes: list[NodeSummary], container: str | None) -> bool:
    if len(nodes) != 1 or not (names := [log.container for log in nodes[0].logs]):
        return False
    if container is not None and container not in names:
        what = "member" if nodes[0].gang else "container"
        raise NotFoundError(f"{nodes[0].label} has no {what} {container!r}. It has: {', '.join(names)}.")
    return container is not None or len(names) == 1 or nodes[0].gang is not None


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()
