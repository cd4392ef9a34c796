"""The images that a project's forms offer, and where each came from."""

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.errors import AlreadyExistsError, ConflictError, NotFoundError, blaming
from myapp.images.models import Build, Image
from myapp.projects.access import require_project, visible_project_ids
from myapp.projects.models import ProjectRole
from myapp.registries.references import parse_reference

MOST_ADDED = 1000
LONGEST_HISTORY = 200


def require_image(session: Session, actor: Actor, image_id: int, role: ProjectRole = "viewer") -> Image:
    image = session.scalar(select(Image).where(Image.id == image_id, Image.project_id.in_(visible_project_ids(actor))))
    if image is None:
        raise NotFoundError(f"None of your projects has an image with the id {image_id}.")
    require_project(session, actor, image.project.name, role)
    return image


def add_image(session: Session, actor: Actor, project_name: str, reference: str, description: str) -> Image:
    """No registry is asked: the nodes may have images that the platform cannot reach."""
    project = require_project(session, actor, project_name, "developer")
    with blaming("reference"):
        parse_reference(reference)
    added = select(func.count()).where(Image.project_id == project.id, Image.build_id.is_(None))
    if session.execute(added).scalar_one() >= MOST_ADDED:
        raise ConflictError(f"A catalogue may have {MOST_ADDED:,} images that were made elsewhere. Remove some first.")
    made = select(Build).filter_by(project_id=project.id, reserved=reference, phase="Succeeded")
    image = Image(
        project=project,
        reference=reference,
        description=description,
        build=session.scalar(made),
        created_by=actor.username,
    )
    try:
        with session.begin_nested():
            session.add(image)
    except IntegrityError:
        with blaming("reference"):
            raise AlreadyExistsError(f"{reference} is in the catalogue already.") from None
    record_change(session, actor, "image.create", image.reference, project.id)
    return image


def describe_image(session: Session, actor: Actor, image_id: int, description: str) -> Image:
    image = require_image(session, actor, image_id, "developer")
    image.description = description
    record_change(session, actor, "image.update", image.reference, image.project_id)
    return image


def remove_image(session: Session, actor: Actor, image_id: int) -> None:
    """It stays in its registry, since pipelines and other images may rest on it."""
    image = require_image(session, actor, image_id, "developer")
    session.delete(image)
    record_change(session, actor, "image.delete", image.reference, image.project_id)


def enter_built(session: Session, build: Build) -> None:
    listed = session.scalar(select(Image).filter_by(project_id=build.project_id, reference=build.reference))
    image = listed or Image(project_id=build.project_id, reference=build.reference, description=build.description)
    image.build_id, image.created_by = build.id, build.created_by
    session.add(image)


def lineage(session: Session, image: Image) -> list[Build]:
    """Newest first. Parents are found by digest, whichever name they were used under."""
    builds: list[Build] = []
    build = image.build
    while build is not None and len(builds) < LONGEST_HISTORY:
        builds.append(build)
        made = select(Build).filter_by(project_id=image.project_id, phase="Succeeded").where(Build.id < build.id)
        parent = Build.digest == build.parent.partition("@")[2]
        build = session.scalar(made.where(parent).order_by(Build.id).limit(1))
    return builds
