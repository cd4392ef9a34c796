"""Routes of entities."""

from functools import partial

from sqlalchemy import select

from myapp.features import keeping
from myapp.features.finding import require_entity
from myapp.features.inputs import EntityChange, EntityInput
from myapp.features.models import Entity
from myapp.features.presenting import entity_view
from myapp.features.views import EntityView
from myapp.projects.access import require_project
from myapp.rest import Call, Page, PageQuery, Router, paginate

router = Router("Features")
ENTITIES = "/projects/{project}/entities"
ENTITY = ENTITIES + "/{entity}"


@router.get(ENTITIES)
def list_entities(call: Call, project: str, query: PageQuery) -> Page[EntityView]:
    """A project's entities, newest first."""
    found = select(Entity).filter_by(project_id=require_project(call.session, call.actor, project).id)
    return paginate(call.session, found, query, Entity.id, partial(entity_view, call.session), newest_first=True)


@router.post(ENTITIES, status=201)
def create_entity(call: Call, project: str, body: EntityInput) -> EntityView:
    """Make an entity. Its keys never change. For developers."""
    found = require_project(call.session, call.actor, project, "developer")
    return entity_view(call.session, keeping.add_entity(call.session, call.actor, found, body))


@router.get(ENTITY)
def read_entity(call: Call, project: str, entity: str) -> EntityView:
    """An entity, with the names of its feature views."""
    found = require_entity(call.session, require_project(call.session, call.actor, project), entity)
    return entity_view(call.session, found)


@router.patch(ENTITY)
def describe_entity(call: Call, project: str, entity: str, body: EntityChange) -> EntityView:
    """Change an entity's description. For developers."""
    keeping.describe_entity(call.session, call.actor, found := _to_change(call, project, entity), body.description)
    return entity_view(call.session, found)


@router.delete(ENTITY)
def delete_entity(call: Call, project: str, entity: str) -> None:
    """Delete an entity that has no feature views. For developers."""
    keeping.remove_entity(call.session, call.actor, _to_change(call, project, entity))


def _to_change(call: Call, project: str, entity: str) -> Entity:
    found = require_project(call.session, call.actor, project, "developer")
    return require_entity(call.session, found, entity, lock=True)
