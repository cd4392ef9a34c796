"""What users ask of image shells."""

import posixpath
from collections import Counter
from typing import Annotated

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.clusters.models import LOCAL
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, InvalidInputError, NotFoundError, blaming
from myapp.home import Installation
from myapp.images.builds import Destination, create_build
from myapp.images.kinds import NEEDS_CONTAINERS, ImageShell, save_under_way
from myapp.images.models import Build
from myapp.images.views import FileChange, ImageShellView, UnsavedChanges, build_view, image_name
from myapp.projects.access import require_project
from myapp.rest.fields import Text
from myapp.workloads.finding import require_own, require_running
from myapp.workloads.keeping import create_workload
from myapp.workloads.models import Workload
from myapp.workloads.setups import Setup, place_for
from myapp.workloads.targets import target_of

FILES_SHOWN, LEFT_OUT_SHOWN = 1000, 100


class NewImageShell(Setup):
    name: str | None = None
    image: str = Field(max_length=512)
    """The base image, in a registry that the project may use."""


class Save(Destination):
    exclude: list[Annotated[Text, Field(max_length=4096)]] = Field(default=[], max_length=100)
    """Absolute paths of files and folders whose changes are left out, such as `/root/.cache`."""


def pin_for(installation: Installation, actor: Actor, project_name: str, new: NewImageShell) -> str:
    """Asks the registry, so it holds no transaction."""
    from myapp.images.bases import pin  # it brings the HTTP client

    with installation.database.read() as session:
        project = require_project(session, actor, project_name, "developer")
        cluster, _ = place_for(session, project, new.cluster, new.group)
    if cluster.kind == LOCAL and installation.settings.local_containers == "off":
        with blaming("cluster"):
            raise ConflictError(NEEDS_CONTAINERS)
    with blaming("image"):
        return pin(installation, project.id, new.image)


def create_shell(session: Session, actor: Actor, project_name: str, new: NewImageShell, base: str) -> Workload:
    project = require_project(session, actor, project_name, "developer")
    shell = create_workload(session, actor, project, ImageShell.name, new.name, new, {})
    shell.state = {"base": base}
    return shell


def shell_view(session: Session, actor: Actor, uid: str) -> ImageShellView:
    shell = _as_shell(require_own(session, actor, uid))
    last = session.scalar(select(Build).filter_by(workload_id=shell.id).order_by(Build.id.desc()).limit(1))
    name = image_name(base := shell.state["base"], shell.project_id)
    is_own = f"/p{shell.project_id}/" in base
    return ImageShellView(
        base=base,
        suggested_name=name if is_own else name.rpartition("/")[2],
        last_save=build_view(last) if last else None,
    )


def unsaved_changes(installation: Installation, actor: Actor, uid: str) -> UnsavedChanges:
    from myapp.images.layers.files import shown
    from myapp.images.saving import find_unsaved

    with installation.database.read() as session:
        target = target_of(session, installation.cipher, _as_shell(require_running(session, actor, uid)))
    changes = find_unsaved(installation, target)
    listed = changes.listed()
    counts = Counter(change for _, change, _ in listed)
    return UnsavedChanges(
        added=counts["added"],
        changed=counts["changed"],
        deleted=counts["deleted"],
        size=changes.size,
        files=[FileChange(path=shown(path), change=change, size=size) for path, change, size in listed[:FILES_SHOWN]],
        left_out=[shown(path) for path in changes.left_out[:LEFT_OUT_SHOWN]],
    )


def ask_for_save(session: Session, actor: Actor, uid: str, save: Save) -> Build:
    session.execute(select(Workload.id).filter_by(uid=uid).with_for_update())
    shell = _as_shell(require_running(session, actor, uid))
    if going := save_under_way(session, shell.id):
        raise ConflictError(f"The shell is being saved already, by build {going}. Wait for that, or cancel it.")
    with blaming("exclude"):
        recipe = {"exclude": [_checked_path(path) for path in save.exclude]}
    base = shell.state["base"]
    build = create_build(session, actor, shell.project, save, "shell", recipe, parent=base, workload=shell)
    build.state = {"start": shell.start}
    return build


def _as_shell(workload: Workload) -> Workload:
    if workload.kind != ImageShell.name:
        raise NotFoundError(f"{workload.name!r} is no image shell.")
    return workload


def _checked_path(path: str) -> str:
    if not path.startswith("/") or not (clean := posixpath.normpath(path).strip("/")):
        raise InvalidInputError(f"{excerpt(path)!r} is no absolute path below the root, such as /root/.cache.")
    return f"/{clean}"
