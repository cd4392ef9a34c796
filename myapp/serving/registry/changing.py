"""Describing and deleting models and versions."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.database import utc_now
from myapp.errors import ConflictError
from myapp.home import Installation
from myapp.projects.access import require_project
from myapp.serving.registry import storing
from myapp.serving.registry.dependants import find_uses
from myapp.serving.registry.finding import aliases_of, require_model, version_of
from myapp.serving.registry.models import ModelVersion, RegisteredModel

_NAMED_OBSTACLES = 5


def describe_model(session: Session, actor: Actor, model: RegisteredModel, description: str) -> None:
    model.description, model.updated_at = description, utc_now()
    record_change(session, actor, "model.describe", model.name, model.project_id)


def describe_version(session: Session, actor: Actor, version: ModelVersion, description: str) -> None:
    version.description = description
    record_change(session, actor, "model.describe", version.reference, version.model.project_id)


def delete_model(installation: Installation, actor: Actor, project: str, name: str, which: str | None = None) -> None:
    """One version, or the model with all of them. The files go after the commit, and so hold up no other writer."""
    with installation.database.write() as session:
        model = require_model(session, require_project(session, actor, project, "developer"), name, lock=True)
        if which is None:
            target, doomed = model.name, list(session.scalars(select(ModelVersion).filter_by(model_id=model.id)))
        else:
            doomed = [version_of(session, model, which)]
            target = doomed[0].reference
        _refuse_if_needed(session, target, doomed)
        for version in doomed:
            storing.release(session, version)
            session.execute(delete(ModelVersion).filter_by(id=version.id))
        if which is None:
            session.execute(delete(RegisteredModel).filter_by(id=model.id))
        else:
            model.updated_at = utc_now()
        record_change(session, actor, "model.delete", target, model.project_id, versions=len(doomed))
    storing.sweep(installation, utc_now())


def _refuse_if_needed(session: Session, target: str, versions: Sequence[ModelVersion]) -> None:
    numbers = {version.id: version.number for version in versions}
    uses, aliases = find_uses(session, numbers), aliases_of(session, numbers)
    obstacles = [f"the {use.kind} {use.name} ({use.detail}) uses version {numbers[use.version_id]}" for use in uses]
    obstacles += [f"the alias {name} names version {numbers[each]}" for each in aliases for name in aliases[each]]
    if not obstacles:
        return
    if (more := len(obstacles) - _NAMED_OBSTACLES) > 0:
        obstacles[_NAMED_OBSTACLES:] = [f"and {more} more"]
    steps = [f"Give the {uses[0].kind} another model, or delete it."] if uses else []
    steps += ["Move or remove the alias."] if any(aliases.values()) else []
    raise ConflictError(f"{target} cannot be deleted: {'; '.join(obstacles)}. {' '.join(steps)}")
