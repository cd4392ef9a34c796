from datetime import datetime
from typing import Any, Literal

from myapp.images.models import Build, BuildPhase, Image, Method
from myapp.registries.references import parse_reference
from myapp.rest import View


class BuildView(View):
    id: int
    project: str
    method: Method
    recipe: dict[str, Any]
    """What it was made from, which depends on the method."""
    name: str
    """The name that was chosen for the image."""
    reference: str
    """The new image, once the build has succeeded."""
    description: str
    parent: str
    """The base image, with its digest once that is known."""
    digest: str | None
    size: int | None
    """The bytes of all its layers, compressed."""
    layer_size: int | None
    """Those of its own."""
    platform: str | None
    """Such as `linux/amd64`."""
    phase: BuildPhase
    step: str | None
    """What it is doing or waiting for."""
    done_bytes: int | None
    total_bytes: int | None
    """Of that step, where it can be measured."""
    cause: str | None
    """Why it failed and what to do, or who cancelled it."""
    workload: str | None
    """The id of the shell that it saves, or of the workload that it runs in."""
    created_by: str
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class BuildLogText(View):
    text: str


class ImageView(View):
    id: int
    project: str
    name: str
    """Its repository, without the host or the project's prefix."""
    tag: str | None
    reference: str
    """What to give as the image of a task or a notebook."""
    description: str
    build: BuildView | None
    """How it was made, with its parent, digest and size. Null for an image that was made elsewhere."""
    created_by: str
    created_at: datetime


class ImageHistory(View):
    builds: list[BuildView]
    """The one that made it, then the one that made its parent, and so on."""
    base: str
    """The image at the root, which was not made in this project."""


class ImageShellView(View):
    base: str
    """The image that the next save adds a layer to, with its digest."""
    suggested_name: str
    last_save: BuildView | None


class FileChange(View):
    path: str
    change: Literal["added", "changed", "deleted"]
    size: int


class UnsavedChanges(View):
    added: int
    changed: int
    deleted: int
    size: int
    """The bytes of the added and changed files."""
    files: list[FileChange]
    """The first 1,000, by path."""
    left_out: list[str]
    """Changed files that are never saved, such as logins and the shell's history. At most 100."""


def image_name(reference: str, project_id: int) -> str:
    repository = parse_reference(reference).repository
    return repository.partition(f"/p{project_id}/")[2] or repository.removeprefix("library/")


def build_view(build: Build) -> BuildView:
    own = {
        "project": build.project.name,
        "name": image_name(build.reference, build.project_id),
        "workload": build.workload.uid if build.workload and build.workload.name else None,
    }
    if build.phase != "Succeeded":
        own |= dict.fromkeys(("digest", "size", "layer_size"))
    return BuildView.model_validate({name: getattr(build, name) for name in BuildView.model_fields.keys() - own} | own)


def image_view(image: Image) -> ImageView:
    return ImageView(
        id=image.id,
        project=image.project.name,
        name=image_name(image.reference, image.project_id),
        tag=parse_reference(image.reference).tag,
        reference=image.reference,
        description=image.description,
        build=build_view(image.build) if image.build else None,
        created_by=image.created_by,
        created_at=image.created_at,
    )
