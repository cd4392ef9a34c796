from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any

from pydantic import AliasPath, Field
from sqlalchemy import select

from myapp.projects import membership, objects
from myapp.projects.access import own_roles, require_project, visible_project_ids
from myapp.projects.applying import checked_objects
from myapp.projects.made import discard_files
from myapp.projects.models import DESCRIPTION_LENGTH, Member, Project, ProjectObject, ProjectRole
from myapp.projects.objects import ObjectKind
from myapp.rest import Call, Input, Page, PageQuery, Router, View, paginate
from myapp.rest.fields import Text

router = Router("Projects")
_Description = Annotated[Text, Field(max_length=DESCRIPTION_LENGTH)]


class ProjectInput(Input):
    name: str
    description: _Description = ""


class ProjectChange(Input):
    description: _Description


class ProjectView(View):
    id: int
    name: str
    description: str
    created_at: datetime
    role: ProjectRole
    """The caller's. An admin counts as an owner everywhere."""
    is_member: bool
    """False for an admin who sees the project without belonging to it."""


class MemberInput(Input):
    role: ProjectRole


class MemberView(View):
    username: str = Field(validation_alias=AliasPath("user", "username"))
    full_name: str = Field(validation_alias=AliasPath("user", "full_name"))
    active: bool | None = Field(validation_alias=AliasPath("user", "active"))
    role: ProjectRole
    created_at: datetime


class CandidateQuery(Input):
    search: str = Field(min_length=2, max_length=128)
    """The start of a user name, a first name or a last name."""


class CandidateView(View):
    username: str
    full_name: str


class Candidates(View):
    items: list[CandidateView]


class ObjectQuery(PageQuery):
    kind: ObjectKind | None = None


class ObjectSummary(View):
    kind: ObjectKind
    name: str
    created_at: datetime
    updated_at: datetime


class ObjectView(ObjectSummary):
    document: dict[str, Any]
    """A Secret's `data` has its keys, with null for each value."""


class SavedObjects(View):
    items: list[ObjectSummary]
    warnings: list[str]


def _presenter(call: Call) -> Callable[[Project], ProjectView]:
    roles = own_roles(call.session, call.actor)
    return lambda project: ProjectView(
        id=project.id,
        name=project.name,
        description=project.description,
        created_at=project.created_at,
        role="owner" if call.actor.is_admin else roles.get(project.id, "viewer"),
        is_member=project.id in roles,
    )


@router.get("/projects")
def list_projects(call: Call, query: PageQuery) -> Page[ProjectView]:
    """The caller's projects. An admin sees all."""
    visible = select(Project).where(Project.id.in_(visible_project_ids(call.actor)))
    return paginate(call.session, visible, query, Project.id, _presenter(call))


@router.post("/projects", status=201)
def create_project(call: Call, body: ProjectInput) -> ProjectView:
    """Make a project that the caller owns."""
    project = membership.create_project(call.session, call.actor, body.name, body.description)
    return _presenter(call)(project)


@router.get("/projects/{project}")
def read_project(call: Call, project: str) -> ProjectView:
    """One project."""
    return _presenter(call)(require_project(call.session, call.actor, project))


@router.put("/projects/{project}")
def update_project(call: Call, project: str, body: ProjectChange) -> ProjectView:
    """Change a project's description. For owners."""
    return _presenter(call)(membership.describe_project(call.session, call.actor, project, body.description))


@router.get("/projects/{project}/member-candidates")
def find_member_candidates(call: Call, project: str, query: CandidateQuery) -> Candidates:
    """A few users who could be added as members. For owners."""
    found = membership.find_candidates(call.session, call.actor, project, query.search)
    return Candidates(items=[CandidateView.model_validate(user) for user in found])


@router.get("/projects/{project}/members")
def list_members(call: Call, project: str, query: PageQuery) -> Page[MemberView]:
    """A project's members."""
    members = select(Member).where(Member.project_id == require_project(call.session, call.actor, project).id)
    return paginate(call.session, members, query, Member.id, MemberView.model_validate)


@router.put("/projects/{project}/members/{username:path}")
def set_member(call: Call, project: str, username: str, body: MemberInput) -> MemberView:
    """Add a member, or change a member's role. For owners."""
    return MemberView.model_validate(membership.set_member(call.session, call.actor, project, username, body.role))


@router.delete("/projects/{project}/members/{username:path}")
def remove_member(call: Call, project: str, username: str) -> None:
    """Remove a member. For owners, and for a member who leaves."""
    membership.remove_member(call.session, call.actor, project, username)


@router.get("/projects/{project}/objects")
def list_objects(call: Call, project: str, query: ObjectQuery) -> Page[ObjectSummary]:
    """The objects that the project's runs may refer to."""
    stored = objects.list_objects(call.session, call.actor, project, query.kind)
    return paginate(call.session, stored, query, ProjectObject.id, ObjectSummary.model_validate)


@router.post("/projects/{project}/objects")
def save_objects(call: Call, project: str, body: bytes) -> SavedObjects:
    """Create or replace every object in a YAML or JSON file: all, or none. For developers."""
    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        documents, warnings = checked_objects(session, call.actor, project, body)
    saved = [objects.save_object(call.session, call.installation.cipher, call.actor, project, one) for one in documents]
    return SavedObjects(items=[ObjectSummary.model_validate(one) for one in saved], warnings=list(map(str, warnings)))


@router.get("/projects/{project}/objects/{kind}/{name}")
def read_object(call: Call, project: str, kind: ObjectKind, name: str) -> ObjectView:
    """One object. A Secret's values are never returned."""
    return ObjectView.model_validate(objects.read_object(call.session, call.actor, project, kind, name))


@router.delete("/projects/{project}/objects/{kind}/{name}")
def delete_object(call: Call, project: str, kind: ObjectKind, name: str) -> None:
    """Delete an object. For developers."""
    discard_files(call.installation.home, objects.delete_object(call.session, call.actor, project, kind, name))
