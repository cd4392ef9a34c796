"""Makes, changes and deletes entities and feature views."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.data.datasets.fetching import require_table
from myapp.data.datasets.finding import LATEST, require_version
from myapp.data.sources.finding import require_source
from myapp.database import notify_after_commit, utc_now
from myapp.errors import AlreadyExistsError, ConflictError, InvalidInputError, blaming
from myapp.features.dependants import refuse_if_used
from myapp.features.finding import require_entity, require_view, some_of
from myapp.features.inputs import EntityInput, FeatureDataInput, FeatureViewInput, FeatureViewSettings
from myapp.features.models import Entity, Feature, FeatureView, new_online_uid
from myapp.features.online.discarding import discard
from myapp.features.online.stores import shelf_of
from myapp.features.scheduling import check_timing, keep_schedule
from myapp.names import check_name
from myapp.projects.models import Project
from myapp.wake import ACCESS


def add_entity(session: Session, actor: Actor, project: Project, given: EntityInput) -> Entity:
    with blaming("name"):
        check_name("entity", given.name)
    with blaming("keys"):
        if len({key.name for key in given.keys}) < len(given.keys):
            raise InvalidInputError("Two of the keys have the same name.")
    entity = Entity(project_id=project.id, **given.model_dump())
    _add(session, entity, _name_taken("an entity", given.name))
    record_change(session, actor, "entity.create", entity.name, project.id)
    return entity


def describe_entity(session: Session, actor: Actor, entity: Entity, description: str) -> None:
    entity.description = description
    record_change(session, actor, "entity.describe", entity.name, entity.project_id)


def remove_entity(session: Session, actor: Actor, entity: Entity) -> None:
    if views := list(session.scalars(select(FeatureView.name).filter_by(entity_id=entity.id).order_by(FeatureView.id))):
        raise ConflictError(f"The entity {entity.name} has feature views: {some_of(views)}. Delete them first.")
    record_change(session, actor, "entity.delete", entity.name, entity.project_id)
    session.delete(entity)


def data_columns(session: Session, project: Project, given: FeatureDataInput) -> dict[str, Any]:
    """Neither the dataset's version nor the source can be deleted before this transaction ends."""
    parts = (given.table is not None) + (given.query is not None)
    if (given.dataset is None) == (given.source is None) or parts != (given.source is not None):
        raise InvalidInputError("Give either a dataset, or a source with either a table or a query.")
    columns: dict[str, Any] = {"source_table": given.table, "source_query": given.query}
    if given.dataset is None:
        with blaming("source"):
            source = require_source(session, project.id, given.source or "")
        return columns | {"source": source, "dataset": None, "dataset_version": None}
    with blaming("dataset"):
        require_table(version := require_version(session, project, given.dataset, hold=True))
    number = None if given.dataset.partition("@")[2] in ("", LATEST) else version.number
    return columns | {"source": None, "dataset": version.dataset.name, "dataset_version": number}


def entity_for(session: Session, project: Project, given: FeatureViewInput, *, lock: bool = False) -> Entity:
    with blaming("entity"):
        entity = require_entity(session, project, given.entity, lock=lock)
    with blaming("key_columns"):
        if given.key_columns and len(given.key_columns) != len(entity.keys):
            names = ", ".join(key["name"] for key in entity.keys)
            raise InvalidInputError(f"Give one key column for each key of the entity {entity.name}: {names}.")
    return entity


def check_view(session: Session, project: Project, given: FeatureViewInput, *, is_new: bool) -> None:
    """All that can be told without reading its data."""
    with blaming("name"):
        check_name("feature view", given.name)
        if ":" in given.name:
            raise InvalidInputError("The name of a feature view cannot hold a colon, which comes before a feature.")
        if is_new and session.scalar(select(FeatureView.id).filter_by(project_id=project.id, name=given.name)):
            raise _name_taken("a feature view", given.name)
    entity_for(session, project, given)
    data_columns(session, project, given)
    check_timing(given.cron, given.timezone)


def save_view(
    session: Session,
    actor: Actor,
    project: Project,
    given: FeatureViewInput,
    key_columns: list[str],
    features: list[Feature],
    *,
    is_new: bool,
) -> FeatureView:
    columns = {
        "entity": entity_for(session, project, given, lock=True),
        "key_columns": key_columns,
        "features": features,
        **given.model_dump(include={"time_column", "known_column", "timezone", "description", "ttl_seconds"}),
        **data_columns(session, project, given),
    }
    if is_new:
        view = FeatureView(project_id=project.id, name=given.name, **columns)
        _add(session, view, _name_taken("a feature view", given.name))
    else:
        _change(session, view := require_view(session, project, given.name, lock=True), columns)
    keep_schedule(session, actor, view, given.cron)
    action = "feature_view.create" if is_new else "feature_view.update"
    record_change(session, actor, action, view.name, project.id, revision=view.revision)
    return view


def adjust_view(session: Session, actor: Actor, view: FeatureView, given: FeatureViewSettings) -> None:
    changes = given.model_dump(exclude_unset=True)
    record_change(session, actor, "feature_view.update", view.name, view.project_id, changed=list(changes))
    if "cron" in changes:
        check_timing(given.cron, view.timezone)
        keep_schedule(session, actor, view, changes.pop("cron"))
    _change(session, view, changes)


def remove_view(session: Session, actor: Actor, view: FeatureView) -> None:
    refuse_if_used(session, view, "deleted")
    keep_schedule(session, actor, view, None)
    discard(session, shelf_of(view))
    record_change(session, actor, "feature_view.delete", view.name, view.project_id)
    session.delete(view)


def _change(session: Session, view: FeatureView, columns: dict[str, Any]) -> None:
    """Values of another meaning must never be served beside the new ones, so those start from nothing."""
    if _meaning({name: getattr(view, name) for name in columns}) != _meaning(columns):
        refuse_if_used(session, view, "redefined")
        discard(session, shelf_of(view))
        view.revision, view.online_uid = view.revision + 1, new_online_uid()
    for name, value in columns.items():
        setattr(view, name, value)
    view.updated_at = utc_now()
    notify_after_commit(session, ACCESS)  # look-ups remember views


def _meaning(columns: dict[str, Any]) -> dict[str, Any]:
    features = [(each["name"], each["type"]) for each in columns.get("features", ())]
    return columns | {"features": features, "description": None, "ttl_seconds": None, "dataset_version": None}


def _add(session: Session, row: Entity | FeatureView, name_taken: AlreadyExistsError) -> None:
    try:
        with session.begin_nested():
            session.add(row)
    except IntegrityError:
        with blaming("name"):
            raise name_taken from None


def _name_taken(what: str, name: str) -> AlreadyExistsError:
    return AlreadyExistsError(f"The project already has {what} named {name!r}. Choose another name.")
