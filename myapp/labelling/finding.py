"""Finds labelling projects and their items."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, NotFoundError
from myapp.labelling.models import Item, LabellingProject
from myapp.projects.access import require_project
from myapp.projects.models import Project


def find_labelling(session: Session, project: Project, name: str) -> LabellingProject | None:
    return session.scalar(select(LabellingProject).filter_by(project_id=project.id, name=name))


def require_labelling(session: Session, project: Project, name: str) -> LabellingProject:
    if (labelling := find_labelling(session, project, name)) is None:
        raise NotFoundError(f"There is no labelling project {excerpt(name)!r} in the project {project.name}.")
    return labelling


def to_read(session: Session, actor: Actor, project: str, name: str) -> LabellingProject:
    return require_labelling(session, require_project(session, actor, project), name)


def to_change(session: Session, actor: Actor, project: str, name: str) -> LabellingProject:
    return locked(session, require_labelling(session, require_project(session, actor, project, "developer"), name).id)


def locked(session: Session, labelling_id: int) -> LabellingProject:
    """Nobody else changes its labels, items or claims until the transaction ends."""
    session.execute(select(LabellingProject.id).filter_by(id=labelling_id).with_for_update())
    return by_id(session, labelling_id)


def by_id(session: Session, labelling_id: int) -> LabellingProject:
    if (labelling := session.get(LabellingProject, labelling_id, populate_existing=True)) is None:
        raise NotFoundError("The labelling project has been deleted.")
    return labelling


def ready(labelling: LabellingProject) -> LabellingProject:
    if labelling.item_count is None:
        raise ConflictError(f"The items of {labelling.name} are not listed yet. Wait for that operation, or repeat it.")
    return labelling


def require_item(session: Session, labelling: LabellingProject, number: int) -> Item:
    numbered = select(Item).filter_by(labelling_id=labelling.id, number=number if number < 2**31 else 0)
    if (item := session.scalar(numbered)) is None:
        raise NotFoundError(f"The labelling project {labelling.name} has no item {number}.")
    return item
