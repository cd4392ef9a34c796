"""The arguments and options that several verbs share."""

import os
import sys
from collections.abc import Mapping
from typing import Annotated

import typer

from cubeyard.dsl.names import PYTHON_FILE
from cubeyard.workflow.limits import MAX_FILE_BYTES
from myapp.cli.runs.gateway import File, Gateway
from myapp.errors import InvalidInputError, NotFoundError
from myapp.runs.views import LARGEST_NUMBER, NodeSummary


def as_text(value: str | None) -> str | None:
    """Python hands over bytes that are not UTF-8 as surrogates, which neither a database nor JSON takes."""
    if value is not None and value != value.encode(errors="replace").decode():
        raise typer.BadParameter("it is not UTF-8 text.")
    return value


def as_name(value: str | None) -> str | None:
    if value is not None and ("/" in value or value in ("", ".", "..")):
        raise typer.BadParameter(f"{value!r} is not a name.")
    return as_text(value)


def as_key(value: str | None) -> str | None:
    """It must survive being sent as a header."""
    if value is not None and not (value.isascii() and value.isprintable() and value == value.strip()):
        raise typer.BadParameter("it must be printable ASCII, with no space at either end.")
    return value


RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", callback=as_name, help="A run's name, its id or the start of it, or @latest.")
]
TaskArgument = Annotated[str | None, typer.Argument(metavar="[TASK]", callback=as_text, help="A task's name or id.")]
Parameters = Annotated[
    list[str] | None, typer.Option("--parameter", "-p", metavar="NAME=VALUE", help="Set a parameter. Repeatable.")
]
Project = Annotated[str, typer.Option(metavar="NAME", envvar="CUBEYARD_PROJECT", callback=as_name, help="The project.")]
Attempt = Annotated[
    int | None, typer.Option(min=1, max=LARGEST_NUMBER, metavar="N", help="The tasks of this attempt of the run.")
]
Detach = Annotated[bool, typer.Option("--detach", "-d", help="Print the run's id and do not wait.")]
WorkflowJson = Annotated[bool, typer.Option("--json", help="Print the Workflow with its status.")]
ListJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
IdempotencyKey = Annotated[
    str | None,
    typer.Option(metavar="KEY", callback=as_key, help="Repeating the command with this key makes no second run."),
]


def parse_parameters(pairs: list[str] | None) -> dict[str, str]:
    parameters = {}
    for pair in pairs or ():
        name, equals, value = (as_text(pair) or "").partition("=")
        if not (name and equals):
            raise InvalidInputError(f"-p {pair!r} is not of the form NAME=VALUE.")
        parameters[name] = value
    return parameters


def read_input(path: str) -> File:
    """`-` is standard input. One byte past the limit is enough for the reader to refuse it."""
    if path == "-":
        return File("<stdin>", sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
    try:
        with open(path, "rb") as stream:
            return File(os.fsencode(path).decode(errors="replace"), stream.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}. Name a YAML or JSON file.") from None


def read_pipeline(path: str, project: str, parameters: Mapping[str, str] | None = None) -> File:
    """A Python file is compiled here, where its imports are. The server's remarks name lines of `cubeyard compile`."""
    if not PYTHON_FILE.fullmatch(path):
        return read_input(path)
    from cubeyard.workflow.writing import to_yaml
    from myapp.cli.python_files import compiled

    name = os.fsencode(path).decode(errors="replace")
    return File(f"{name} (compiled)", to_yaml(compiled(path, project, parameters)).encode())


def no_such_task(run: str, task: str) -> NotFoundError:
    return NotFoundError(f"The run has no task {task!r}. `cubeyard show {run}` lists its tasks.")


def one_node(gateway: Gateway, run: str, task: str, attempt: int | None = None) -> NodeSummary:
    found = gateway.nodes(run, task, attempt)
    found = (
        [node for node in found if task in (node.id, node.name, node.label)]
        or [node for node in found if task == node.display_name]
        or found
    )
    if not found:
        raise no_such_task(run, task)
    if len(found) > 1:
        examples = ", ".join(f"{node.label} ({node.id})" for node in found[:3])
        raise InvalidInputError(f"{len(found)} tasks are called {task!r}. Name one, such as: {examples}.")
    return found[0]
