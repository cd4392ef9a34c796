"""Asking for builds, finding them, and ending them. The worker does what lies between."""

import secrets
from collections.abc import Mapping
from typing import Any

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.database import notify_after_commit, utc_now
from myapp.engine.diagnosis import excerpt
from myapp.errors import AlreadyExistsError, ConflictError, InvalidInputError, NotFoundError, blaming
from myapp.images import catalogue, snapshots
from myapp.images.models import UNDER_WAY, Build, BuildLog, BuildPhase, Method
from myapp.projects.access import require_project, visible_project_ids
from myapp.projects.models import Project
from myapp.registries.logins import registries_of
from myapp.registries.models import Registry
from myapp.registries.references import LONGEST_NAME, REPOSITORY, TAG, Reference
from myapp.rest import Input
from myapp.rest.fields import Text
from myapp.workloads.models import Workload

BUILD = "images.build"
"""The worker's task."""
NEWS = "image-builds"
"""The topic that is woken when a build's row or log has changed."""
MOST_UNDER_WAY = 20


class Destination(Input):
    name: str = Field(max_length=100)
    """The new image's repository below the project's prefix, such as `trainer`."""
    tag: str | None = Field(default=None, max_length=128)
    """One that the repository does not have yet. Without it, one is made from the time."""
    registry: Text | None = None
    """Without it, the first to which the project can push."""
    description: Text = Field(default="", max_length=2000)


def create_build(
    session: Session,
    actor: Actor,
    project: Project,
    destination: Destination,
    method: Method,
    recipe: Mapping[str, Any],
    *,
    parent: str,
    workload: Workload | None = None,
    fingerprint: str | None = None,
) -> Build:
    """The caller has checked that the actor is a developer of the project."""
    reference = str(_reference_for(session, project, destination))
    going = select(func.count()).where(Build.project_id == project.id, Build.phase.in_(UNDER_WAY))
    if session.execute(going).scalar_one() >= MOST_UNDER_WAY:
        raise ConflictError(f"The project has {MOST_UNDER_WAY} builds under way. Wait for one, or cancel it.")
    build = Build(
        project=project,
        author_id=actor.id,
        created_by=actor.username,
        method=method,
        recipe=dict(recipe),
        fingerprint=fingerprint,
        workload=workload,
        description=destination.description,
        reference=reference,
        reserved=reference,
        parent=parent,
        step="Waiting for a worker",
        due_at=utc_now(),
    )
    try:
        with session.begin_nested():
            session.add(build)
    except IntegrityError:
        with blaming("tag"):
            raise tag_taken(reference) from None
    record_change(session, actor, "image_build.create", str(build.id), project.id, method=method, reference=reference)
    notify_after_commit(session, BUILD, NEWS)
    return build


def require_build(session: Session, actor: Actor, build_id: int) -> Build:
    build = session.scalar(select(Build).where(Build.id == build_id, Build.project_id.in_(visible_project_ids(actor))))
    if build is None:
        raise NotFoundError(f"None of your projects has a build with the id {build_id}.")
    return build


def cancel_build(session: Session, actor: Actor, build_id: int) -> Build:
    """For its author and the project's owners."""
    build = require_build(session, actor, build_id)
    require_project(session, actor, build.project.name, "developer" if build.author_id == actor.id else "owner")
    lock(session, build.id)
    if build.phase not in UNDER_WAY:
        raise ConflictError(f"The build has ended already, as {build.phase}.")
    end_build(session, build, "Cancelled", f"It was cancelled by {actor.username}.")
    record_change(session, actor, "image_build.cancel", str(build.id), build.project_id)
    return build


def lock(session: Session, build_id: int) -> Build | None:
    """The row as it is now, which no other transaction changes before this one ends."""
    session.execute(select(Build.id).filter_by(id=build_id).with_for_update())
    return session.get(Build, build_id, populate_existing=True)


def end_build(session: Session, build: Build, phase: BuildPhase, cause: str | None = None) -> None:
    """Of a locked row. Its worker notices at its next write."""
    build.phase, build.cause, build.finished_at = phase, cause, utc_now()
    build.step = build.done_bytes = build.total_bytes = build.due_at = None
    session.add(BuildLog(build_id=build.id, text=f"{cause or f'Saved as {build.reference}'}\n"))
    if phase == "Succeeded":
        catalogue.enter_built(session, build)
        snapshots.advance(session, build)
    else:
        build.reserved = None
        snapshots.discard_pending(session, build)
    if build.method != "shell":
        from myapp.images.building.hosting import discard  # it builds on this module

        discard(session, build)
    notify_after_commit(session, NEWS, BUILD)


def tag_taken(reference: str) -> AlreadyExistsError:
    return AlreadyExistsError(f"{reference} exists, and is never overwritten. Choose another tag, or leave it out.")


def _reference_for(session: Session, project: Project, destination: Destination) -> Reference:
    with blaming("registry"):
        registry = _writable_registry(session, project, destination.registry)
    repository = f"{registry.folder_of(project.id)}/{destination.name}"
    with blaming("name"):
        if not REPOSITORY.fullmatch(destination.name):
            raise InvalidInputError(
                "An image's name has small letters from a to z and digits, with `.`, `_`, `-` or `/` between them."
            )
        if len(registry.host) + len(repository) >= LONGEST_NAME:
            raise InvalidInputError(f"With its host and prefix, an image's name may have {LONGEST_NAME} characters.")
    tag = destination.tag or f"{utc_now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    if not TAG.fullmatch(tag):
        with blaming("tag"):
            raise InvalidInputError("A tag has letters from A to Z, digits and `_`, and after the first `.` and `-`.")
    return Reference(registry.host, repository, tag)


def _writable_registry(session: Session, project: Project, name: str | None) -> Registry:
    writable = [each for each in session.scalars(registries_of(project.id).order_by(Registry.id)) if each.writable]
    if not writable:
        raise ConflictError(
            f"Project {project.name!r} has no registry to push to. An admin can register one with a push login, and "
            "let the project use it."
        )
    if found := next((each for each in writable if name in (None, each.name)), None):
        return found
    names = ", ".join(each.name for each in writable)
    raise InvalidInputError(f"The project cannot push to a registry {excerpt(name or '')!r}. It can push to: {names}.")
