"""`cubeyard download`"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from myapp.cli.runs.arguments import Attempt, RunArgument, as_name, as_text, one_node
from myapp.cli.runs.gateway import Gateway, connect
from myapp.cli.runs.text import remark
from myapp.errors import ConflictError, InvalidInputError, NotFoundError
from myapp.runs.views import NodeSummary, RunView


def download(
    run: RunArgument,
    name: Annotated[str, typer.Argument(metavar="ARTIFACT", callback=as_name, help="The artifact's name.")],
    task: Annotated[
        str | None, typer.Option(metavar="NAME", callback=as_text, help="Needed if several tasks have one so named.")
    ] = None,
    is_input: Annotated[bool, typer.Option("--input", help="It is an input of the task.")] = False,
    attempt: Attempt = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="A file, a folder, or - for standard output.")
    ] = None,
) -> None:
    """Save an artifact as it is stored. Unless its template says otherwise, that is a .tgz archive."""
    with connect() as gateway:
        if is_input and task is None:
            raise InvalidInputError("--input needs --task.")
        found = gateway.run(run)
        node = _maker(gateway, found, name, attempt) if task is None else one_node(gateway, found.id, task, attempt)
        with gateway.artifact(found.id, node, "inputs" if is_input else "outputs", name) as (file_name, blocks):
            if output == "-":
                sys.stdout.buffer.writelines(blocks)
                sys.stdout.buffer.flush()
                return
            target = Path(output or ".")
            if target.is_dir():
                target /= Path(file_name).name
                if os.path.lexists(target):
                    raise ConflictError(f"{target} exists. To replace it, name it with --output.")
            _save(blocks, target)
        remark(f"Saved {target}.")


def _maker(gateway: Gateway, run: RunView, name: str, attempt: int | None) -> NodeSummary | None:
    """None for an output of the run itself."""
    if attempt is None and any(artifact.name == name for artifact in run.outputs.artifacts):
        return None
    found = [node for node in gateway.nodes(run.id, attempt=attempt) if name in node.artifacts]
    found = [node for node in found if node.logs and node.phase == "Succeeded"] or found  # groups only pass it on
    if not found:
        raise NotFoundError(f"No task of {run.name} has an artifact {name!r}. `cubeyard show` lists those there are.")
    if len(found) > 1:
        examples = ", ".join(node.label for node in found[:3])
        raise InvalidInputError(
            f"{len(found)} tasks have an artifact {name}. Name one with --task, such as {examples}."
        )
    return found[0]


def _save(blocks: Iterator[bytes], target: Path) -> None:
    """A download that breaks off leaves nothing behind. A pipe or a device is written to, never replaced."""
    special = target.exists() and not target.is_file()
    draft = target if special else target.with_name(f".cubeyard-{os.getpid()}.partial")
    try:
        with draft.open("wb") as stream:
            stream.writelines(blocks)
        if not special:
            draft.replace(target)
    except OSError as error:
        raise InvalidInputError(f"{target} cannot be saved: {error.strerror or error}.") from None
    finally:
        if not special and draft.exists():
            draft.unlink()
