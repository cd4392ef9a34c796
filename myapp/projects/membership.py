"""Making projects and choosing their members."""

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.accounts.models import User
from myapp.errors import ConflictError, NotFoundError
from myapp.names import check_name
from myapp.projects.access import require_project
from myapp.projects.models import Member, Project, ProjectRole


def create_project(session: Session, actor: Actor, name: str, description: str = "") -> Project:
    """Anyone may make a project and becomes its owner. It can run nothing until an admin grants it a cluster."""
    check_name("project", name)
    project = Project(name=name, description=description)
    session.add(project)
    try:
        session.flush()
    except IntegrityError:
        raise ConflictError(f"The project name {name!r} is taken. Choose another.") from None
    session.add(Member(project_id=project.id, user_id=actor.id, role="owner"))
    session.flush()
    return project


def set_member(session: Session, actor: Actor, project_name: str, username: str, role: ProjectRole) -> Member:
    project = _locked_for_owner(session, actor, project_name)
    member = _find_member(session, project, username)
    if member is None:
        user = session.scalar(select(User).where(User.username == username))
        if user is None:
            raise NotFoundError(f"There is no user {username!r}.")
        member = Member(project_id=project.id, user=user, role=role)
        session.add(member)
    elif role != "owner":
        _refuse_last_owner(session, project, member)
    member.role = role
    session.flush()
    return member


def remove_member(session: Session, actor: Actor, project_name: str, username: str) -> None:
    project = _locked_for_owner(session, actor, project_name)
    member = _find_member(session, project, username)
    if member is None:
        raise NotFoundError(f"{username!r} is not a member of project {project.name!r}.")
    _refuse_last_owner(session, project, member)
    session.delete(member)


def _locked_for_owner(session: Session, actor: Actor, name: str) -> Project:
    project = require_project(session, actor, name, "owner")
    session.refresh(project, with_for_update=True)  # or two owners could remove each other at once
    return project


def _find_member(session: Session, project: Project, username: str) -> Member | None:
    return session.scalar(select(Member).where(Member.project_id == project.id, Member.user.has(username=username)))


def _refuse_last_owner(session: Session, project: Project, member: Member) -> None:
    owners = session.scalar(select(func.count()).where(Member.project_id == project.id, Member.role == "owner"))
    if member.role == "owner" and owners == 1:
        raise ConflictError(
            f"{member.user.username!r} is the only owner of project {project.name!r}. Make someone else an owner first."
        )
