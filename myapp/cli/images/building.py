"""`cubeyard image build`, and following a build. These need a running server, so they go through the Python client."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from cubeyard.client import BuildFailedError, Client, CubeyardError, ImageBuild, RefusedError
from cubeyard.client.recipes import read_text
from cubeyard.workflow.problems import InvalidDocumentError
from myapp.cli.durations import seconds_in
from myapp.cli.runs.arguments import ListJson, Project, as_name, as_text
from myapp.cli.runs.text import print_json, print_lines, remark
from myapp.cli.workloads import arguments as flags
from myapp.errors import InvalidInputError

BuildId = Annotated[int, typer.Argument(metavar="BUILD", min=0, max=2**63 - 1, help="A build's number.")]
NewName = Annotated[str, typer.Argument(metavar="NAME[:TAG]", callback=as_text, help="The new image's name.")]
Registry = Annotated[str | None, typer.Option(metavar="NAME", callback=as_name, help="The registry to push to.")]
Description = Annotated[str, typer.Option(metavar="TEXT", callback=as_text, help="For the catalogue.")]
Detach = Annotated[bool, typer.Option("--detach", "-d", help="Print the build's number and do not wait.")]
_Texts = list[str] | None


def build(
    name: NewName,
    context: Annotated[
        str | None, typer.Argument(metavar="[CONTEXT]", help="A Dockerfile's folder, archive or /workspaces path.")
    ] = None,
    file: Annotated[str | None, typer.Option("--file", "-f", metavar="PATH", help="The Dockerfile, or -.")] = None,
    arguments: Annotated[
        _Texts, typer.Option("--build-arg", metavar="NAME=VALUE", help="The value of an ARG. Repeatable.")
    ] = None,
    target: Annotated[str | None, typer.Option(metavar="STAGE", help="The Dockerfile's stage to build.")] = None,
    base: Annotated[str | None, typer.Option(metavar="IMAGE", help="The image that packages are added to.")] = None,
    pip: Annotated[_Texts, typer.Option(metavar="REQUIREMENT", help="A pip package. Repeatable.")] = None,
    requirements: Annotated[
        list[Path] | None, typer.Option("--requirements", "-r", metavar="FILE", help="pip packages, one a line.")
    ] = None,
    apt: Annotated[_Texts, typer.Option(metavar="PACKAGE", help="An apt package. Repeatable.")] = None,
    modules: Annotated[
        _Texts, typer.Option("--module", metavar="PATH", help="A Python module or package of your own. Repeatable.")
    ] = None,
    function: Annotated[
        str | None, typer.Option(metavar="FILE:NAME", help="A @dsl.task whose image and packages are meant.")
    ] = None,
    registry: Registry = None,
    description: Description = "",
    cpu: flags.Cpu = None,
    memory: flags.Memory = None,
    gpus: flags.Gpus = None,
    cluster: flags.Cluster = None,
    group: flags.Group = None,
    time_limit: Annotated[str, typer.Option(metavar="DURATION", help="How long it may work.")] = "1h",
    no_reuse: Annotated[bool, typer.Option("--no-reuse", help="Build even if an equal build has an image.")] = False,
    detach: Detach = False,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Build an image from packages, a task's function or a Dockerfile, and print its reference."""
    name, _, tag = name.partition(":")
    with connected(project) as client, ExitStack() as stack:
        task = None
        if function is not None:
            from cubeyard.dsl.loading import blaming, load_task

            with redirect_stdout(sys.stderr):
                task = load_task(function)
            stack.enter_context(blaming(function))  # for the modules beside the file
        started = client.images.start_build(
            name,
            tag=tag or None,
            context=context,
            dockerfile=read_text(Path("/dev/stdin")) + "\n" if file == "-" else file,
            arguments=dict(map(_argument, arguments or ())),
            target=target,
            base=base,
            pip=[*map(read_text, requirements or ()), *(pip or ())],
            apt=apt or (),
            modules=modules or (),
            function=task,
            registry=registry,
            description=description,
            resources=flags.setup_from(cpu=cpu, memory=memory, gpus=gpus).get("resources", {}),
            cluster=cluster,
            group=group,
            time_limit=seconds_in("--time-limit", time_limit),
            reuse=not no_reuse,
        )
        stack.close()
        if started.finished:
            remark(f"Build {started.id} has made this image already. --no-reuse builds it again.")
        follow(started, detach=detach, as_json=as_json)


def wait(build: BuildId, project: Project = "default", as_json: ListJson = False) -> None:
    """Follow a build's log to its end, and print the image's reference."""
    with connected(project) as client:
        follow(client.images.get_build(build), detach=False, as_json=as_json)


def logs(build: BuildId, project: Project = "default") -> None:
    """Print a build's log so far."""
    with connected(project) as client:
        print_lines(client.images.get_build(build).logs().splitlines())


def follow(build: ImageBuild, *, detach: bool, as_json: bool) -> None:
    was_under_way = not build.finished
    try:
        if not detach:
            build.wait()
    except KeyboardInterrupt:
        remark("", f"Build {build.id} goes on. `cubeyard image cancel {build.id}` ends it.")
        raise
    except BuildFailedError:
        if not was_under_way:
            raise
        raise typer.Exit(1) from None  # its log has ended with the cause
    finally:
        if as_json:
            print_json(build._view)
    if not as_json:
        print_lines([str(build.id) if detach else build.reference])


@contextmanager
def connected(project: str) -> Iterator[Client]:
    try:
        yield Client(project=project)
    except (CubeyardError, InvalidDocumentError) as error:
        remark(*str(error).split("\n"))
        raise typer.Exit(2 if isinstance(error, RefusedError | InvalidDocumentError) else 1) from None


def _argument(pair: str) -> tuple[str, str]:
    name, equals, value = pair.partition("=")
    if not (name and equals):
        raise InvalidInputError(f"--build-arg {pair!r} is not of the form NAME=VALUE.")
    return name, value
