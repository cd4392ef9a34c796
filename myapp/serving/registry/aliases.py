"""Names such as `production`, which move from version to version."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.database import utc_now
from myapp.errors import ConflictError, InvalidInputError
from myapp.names import check_name
from myapp.serving.registry.finding import LATEST, missing_alias
from myapp.serving.registry.models import ModelAlias, ModelVersion, RegisteredModel

MOST_ALIASES = 100


def check_alias(name: str) -> None:
    check_name("alias", name)
    if name.isdecimal() or name == LATEST or "@" in name:
        raise InvalidInputError(
            f"An alias cannot be a number or `{LATEST}`, or hold an @, and {name!r} does. Use a word: `production`."
        )


def set_alias(session: Session, actor: Actor, version: ModelVersion, name: str) -> None:
    """The caller has locked the model."""
    check_alias(name)
    model, before = version.model, None
    if alias := session.get(ModelAlias, (model.id, name)):
        if alias.version_id == version.id:
            return
        before = session.get_one(ModelVersion, alias.version_id).number
        alias.version_id, alias.set_at = version.id, utc_now()
    elif session.scalars(select(func.count()).where(ModelAlias.model_id == model.id)).one() >= MOST_ALIASES:
        raise ConflictError(f"The model {model.name} has the most aliases allowed, {MOST_ALIASES}. Remove one.")
    else:
        session.add(ModelAlias(model_id=model.id, name=name, version_id=version.id))
    _record(session, actor, model, name, before, version.number)


def remove_alias(session: Session, actor: Actor, model: RegisteredModel, name: str) -> None:
    """The caller has locked the model."""
    if (alias := session.get(ModelAlias, (model.id, name))) is None:
        raise missing_alias(session, model, name)
    before = session.get_one(ModelVersion, alias.version_id).number
    session.delete(alias)
    _record(session, actor, model, name, before, None)


def _record(
    session: Session, actor: Actor, model: RegisteredModel, name: str, before: int | None, after: int | None
) -> None:
    model.updated_at = utc_now()
    action = "model.unalias" if after is None else "model.alias"
    record_change(
        session, actor, action, f"{model.name}@{name}", model.project_id, version={"from": before, "to": after}
    )
    session.flush()
