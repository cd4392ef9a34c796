from datetime import datetime

from pydantic import Field
from sqlalchemy import select

from myapp.projects.access import require_project
from myapp.rest import Call, Input, Page, PageQuery, Router, View, paginate
from myapp.secrets import keeping
from myapp.secrets.models import ProjectSecret

router = Router("Secrets")


class SecretInput(Input):
    value: str = Field(repr=False)


class SecretView(View):
    name: str
    masked: bool
    """False if the value is too short to be masked in logs."""
    created_at: datetime
    updated_at: datetime
    updated_by: str


@router.get("/projects/{project}/secrets")
def list_secrets(call: Call, project: str, query: PageQuery) -> Page[SecretView]:
    """The names of a project's secrets. Values are never returned."""
    stored = select(ProjectSecret).filter_by(project_id=require_project(call.session, call.actor, project).id)
    return paginate(call.session, stored, query, ProjectSecret.id, SecretView.model_validate)


@router.put("/projects/{project}/secrets/{name}")
def set_secret(call: Call, project: str, name: str, body: SecretInput) -> SecretView:
    """Create a secret or replace its value, for the tasks that start from now on. For developers."""
    stored = keeping.set_secret(call.session, call.installation.cipher, call.actor, project, name, body.value)
    return SecretView.model_validate(stored)


@router.delete("/projects/{project}/secrets/{name}")
def delete_secret(call: Call, project: str, name: str) -> None:
    """Delete a secret. For developers."""
    keeping.delete_secret(call.session, call.actor, project, name)
