"""`cubeyard image`"""

from collections.abc import Sequence
from typing import Annotated

import typer

from cubeyard.wording import size_text
from myapp.cli.calling import PAGE, Routes, checked, items_of, routes
from myapp.cli.images import building, shells
from myapp.cli.listing import show, tell
from myapp.cli.runs.arguments import ListJson, Project, as_text
from myapp.cli.runs.text import local_time, remark, shortened
from myapp.errors import InvalidInputError, NotFoundError
from myapp.images.api import builds as builds_api
from myapp.images.api import catalogue as api
from myapp.images.views import BuildView, ImageView
from myapp.rest import PageQuery

image = typer.Typer(no_args_is_help=True, help="Keep a project's catalogue of images, and build new ones.")

_Image = Annotated[str, typer.Argument(metavar="IMAGE", callback=as_text, help="Its reference, NAME:TAG or NAME.")]


@image.command("list")
def list_images(project: Project = "default", as_json: ListJson = False) -> None:
    """List the catalogue, newest first."""
    with routes() as opened:
        found = _catalogue(opened, project)
    none = "The catalogue is empty. `cubeyard image add` and `cubeyard image build` fill it."
    show(found, as_json, ("IMAGE", "SIZE", "ADDED", "BY", "DESCRIPTION"), _image_row, none)


@image.command()
def add(
    reference: Annotated[str, typer.Argument(metavar="IMAGE", callback=as_text, help="Such as python:3.12-slim.")],
    description: building.Description = "",
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Put an image that exists into the catalogue."""
    with routes() as opened:
        added = opened.call(api.add_image, project, checked(api.NewImage, reference=reference, description=description))
    tell(added, f"{added.reference} is in the catalogue.", as_json=as_json)


@image.command()
def remove(name: _Image, project: Project = "default") -> None:
    """Take an image out of the catalogue. It stays in its registry."""
    with routes() as opened:
        found, *others = _named(opened, project, name)
        if others:
            raise InvalidInputError(f"{len(others) + 1} images are named {name!r}. Name one, as in {found.reference}.")
        opened.call(api.remove_image, found.id)
    remark(f"{found.reference} is no longer in the catalogue.")


@image.command()
def history(name: _Image, project: Project = "default", as_json: ListJson = False) -> None:
    """Show the builds that led to an image, each above its parent."""
    with routes() as opened:
        found = opened.call(api.get_image_history, _named(opened, project, name)[0].id)
    heads = ("BUILD", "IMAGE", "METHOD", "LAYER", "MADE", "BY")
    show(found.builds, as_json, heads, _history_row, "It was not built in this project.")
    if found.builds:
        remark(f"It all began with {found.base}.")


image.command()(building.build)


@image.command()
def builds(project: Project = "default", as_json: ListJson = False) -> None:
    """List builds and saves, newest first."""
    with routes() as opened:
        query = builds_api.BuildQuery
        found = list(items_of(lambda at: opened.call(builds_api.list_builds, project, query(limit=PAGE, cursor=at))))
    show(found, as_json, ("BUILD", "IMAGE", "METHOD", "STATE", "BY", "STEP OR CAUSE"), _build_row, "There are none.")


image.command()(building.logs)
image.command()(building.wait)


@image.command()
def cancel(build: building.BuildId) -> None:
    """End a build or a save without an image."""
    with routes() as opened:
        opened.call(builds_api.cancel_build, build)
    remark(f"Build {build} is cancelled.")


image.command()(shells.shell)
image.command()(shells.changes)
image.command()(shells.save)


def _catalogue(opened: Routes, project: str) -> list[ImageView]:
    return list(items_of(lambda at: opened.call(api.list_images, project, PageQuery(limit=PAGE, cursor=at))))


def _named(opened: Routes, project: str, name: str) -> list[ImageView]:
    listed = _catalogue(opened, project)
    found = [each for each in listed if each.reference == name]
    if found := found or [each for each in listed if name in (each.name, f"{each.name}:{each.tag}")]:
        return found
    raise NotFoundError(f"The catalogue of project {project!r} has no image {name!r}. `cubeyard image list` shows it.")


def _image_row(view: ImageView) -> Sequence[str]:
    size = size_text(view.build.size or 0) if view.build else "-"
    return view.reference, size, local_time(view.created_at), view.created_by, shortened(view.description, 60)


def _history_row(view: BuildView) -> Sequence[str]:
    size = size_text(view.layer_size or 0)
    return str(view.id), view.reference, view.method, size, local_time(view.created_at), view.created_by


def _build_row(view: BuildView) -> Sequence[str]:
    said = shortened((view.step or view.cause or "").split("\n")[0], 100)
    return str(view.id), view.reference, view.method, view.phase, view.created_by, said
