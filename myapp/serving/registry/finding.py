"""Finds models and versions by reference: NAME, NAME@NUMBER or NAME@ALIAS."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.engine.diagnosis import excerpt
from myapp.errors import NotFoundError
from myapp.projects.models import Project
from myapp.serving.registry.models import ModelAlias, ModelVersion, RegisteredModel

LATEST = "latest"
"""Always the newest version, and so no name for an alias."""
_NAMED_CHOICES = 10


def find_model(session: Session, project: Project, name: str, *, lock: bool = False) -> RegisteredModel | None:
    """Whoever adds or removes a version or an alias first locks its model."""
    if lock:
        session.execute(select(RegisteredModel.id).filter_by(project_id=project.id, name=name).with_for_update())
    named = select(RegisteredModel).filter_by(project_id=project.id, name=name)
    return session.scalar(named.execution_options(populate_existing=lock))


def require_model(session: Session, project: Project, name: str, *, lock: bool = False) -> RegisteredModel:
    if (model := find_model(session, project, name, lock=lock)) is None:
        raise NotFoundError(
            f"There is no model {excerpt(name)!r} in the project {project.name}. `cubeyard model list` shows them."
        )
    return model


def require_version(session: Session, project: Project, reference: str, *, hold: bool = False) -> ModelVersion:
    """With `hold`, it cannot be deleted before this transaction ends."""
    name, is_chosen, which = reference.partition("@")
    return version_of(session, require_model(session, project, name, lock=hold), which if is_chosen else LATEST)


def version_of(session: Session, model: RegisteredModel, which: str) -> ModelVersion:
    versions = select(ModelVersion).filter_by(model_id=model.id).order_by(ModelVersion.number.desc()).limit(1)
    if which.isdecimal():
        chosen = versions.filter_by(number=int(which) if len(which) < 10 else 0)
    else:
        chosen = versions if which == LATEST else versions.join(ModelAlias).where(ModelAlias.name == which)
    if version := session.scalar(chosen):
        return version
    if (newest := session.scalar(versions)) is None:
        raise NotFoundError(f"The model {model.name} has no versions. Register one.")
    if which.isdecimal():
        raise NotFoundError(f"The model {model.name} has no version {excerpt(which)}. Its newest is {newest.number}.")
    raise missing_alias(session, model, which)


def missing_alias(session: Session, model: RegisteredModel, name: str) -> NotFoundError:
    names = select(ModelAlias.name).filter_by(model_id=model.id).order_by(ModelAlias.name).limit(_NAMED_CHOICES)
    there = ", ".join(session.scalars(names)) or "none"
    return NotFoundError(f"The model {model.name} has no alias {excerpt(name)!r}. It has: {there}.")


def aliases_of(session: Session, version_ids: Collection[int]) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {each: [] for each in version_ids}
    for alias in session.scalars(select(ModelAlias).where(ModelAlias.version_id.in_(found)).order_by(ModelAlias.name)):
        found[alias.version_id].append(alias.name)
    return found
