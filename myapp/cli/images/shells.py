"""`cubeyard image shell`, and what is saved from one."""

from collections.abc import Sequence
from typing import Annotated

import typer

from cubeyard.wording import size_text
from myapp.cli.calling import checked, routes
from myapp.cli.images import building
from myapp.cli.runs.arguments import ListJson, Project, as_name, as_text
from myapp.cli.runs.text import print_json, print_lines, remark, table
from myapp.cli.workloads import arguments as flags
from myapp.images.api import shells as api
from myapp.images.kinds import ImageShell
from myapp.images.shells import NewImageShell, Save
from myapp.images.views import FileChange

_Shell = Annotated[str, typer.Argument(metavar="SHELL", callback=as_name, help="The shell's name or id.")]


def shell(
    base: Annotated[str, typer.Argument(metavar="IMAGE", callback=as_text, help="The image to start from.")],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", callback=as_name, help="The shell's.")] = None,
    cpu: flags.Cpu = None,
    memory: flags.Memory = None,
    gpus: flags.Gpus = None,
    cluster: flags.Cluster = None,
    group: flags.Group = None,
    idle: flags.Idle = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Print its name and do not enter it.")] = False,
    project: Project = "default",
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON and do not enter it.")] = False,
) -> None:
    """Open a shell in an image, to change it by hand. `cubeyard image save` keeps the changes."""
    from myapp.cli.runs.consoles import attend_console, require_terminal

    if not (detach or as_json):
        require_terminal()
    with routes() as opened:
        setup = flags.setup_from(base, cpu, memory, gpus, cluster, group, idle)
        view = opened.call(api.create_image_shell, project, checked(NewImageShell, name=name, **setup))
    remark(f"`cubeyard image save {view.name} NAME` saves this shell, and `cubeyard attach {view.name}` enters it.")
    if as_json:
        print_json(view.model_dump(mode="json"))
    elif detach:
        print_lines([view.name])
    else:
        raise typer.Exit(attend_console(view.id))


def changes(shell: _Shell, project: Project = "default", as_json: ListJson = False) -> None:
    """List what a save of a shell would hold."""
    with routes() as opened:
        found = opened.call(api.list_unsaved_changes, flags.find_workload(opened, project, shell, [ImageShell.name]).id)
    if as_json:
        print_json(found.model_dump(mode="json"))
        return
    print_lines(table([*map(_row, found.files), *(("left out", "", path) for path in found.left_out)]))
    remark(f"{found.added:,} added, {found.changed:,} changed and {found.deleted:,} deleted: {size_text(found.size)}.")


def save(
    shell: _Shell,
    name: building.NewName,
    exclude: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Leave this out. Repeatable.")] = None,
    registry: building.Registry = None,
    description: building.Description = "",
    detach: building.Detach = False,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Push what has changed in a shell as one new layer, and print the image's reference."""
    name, _, tag = name.partition(":")
    with routes() as opened, building.connected(project) as client:
        wish = checked(
            Save, name=name, tag=tag or None, registry=registry, description=description, exclude=exclude or []
        )
        saving = opened.call(
            api.save_image_shell, flags.find_workload(opened, project, shell, [ImageShell.name]).id, wish
        )
        building.follow(client.images.get_build(saving.id), detach=detach, as_json=as_json)


def _row(file: FileChange) -> Sequence[str]:
    return file.change, "" if file.change == "deleted" else size_text(file.size), file.path
