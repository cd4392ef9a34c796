"""Making projects and choosing their members."""

from sqlalchemy import func, or_, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.accounts.models import User
from myapp.audit.recording import record_change
from myapp.database import notify_after_commit
from myapp.errors import ConflictError, InvalidInputError, NotFoundError, blaming
from myapp.names import check_name
from myapp.projects.access import require_project
from myapp.projects.models import DESCRIPTION_LENGTH, Member, Project, ProjectRole
from myapp.wake import ACCESS

CANDIDATES_SHOWN = 10


def create_project(session: Session, actor: Actor, name: str, description: str = "") -> Project:
    """Anyone may make a project and becomes its owner. It can run nothing until an admin grants it a cluster."""
    project = Project(name=name, description=_checked_description(description))
    with blaming("name"):
        check_name("project", name)
        session.add(project)
        try:
            session.flush()
        except IntegrityError:
            raise ConflictError(f"The project name {name!r} is taken. Choose another.") from None
    session.add(Member(project_id=project.id, user_id=actor.id, role="owner"))
    record_change(session, actor, "project.create", name, project.id)
    session.flush()
    return project


def describe_project(session: Session, actor: Actor, name: str, description: str) -> Project:
    project = require_project(session, actor, name, "owner")
    if description != project.description:
        project.description = _checked_description(description)
        record_change(session, actor, "project.update", name, project.id, description=description)
    return project


def find_candidates(session: Session, actor: Actor, project_name: str, start: str) -> list[User]:
    """Active users outside the project whose user name, first name or last name begins so."""
    project = require_project(session, actor, project_name, "owner")
    names = (User.username, User.first_name, User.last_name)
    matching = select(User).where(
        or_(*(name.istartswith(start, autoescape=True) for name in names)),
        User.active.is_(True),
        User.id.not_in(select(Member.user_id).where(Member.project_id == project.id)),
    )
    return list(session.scalars(matching.order_by(func.length(User.username), User.id).limit(CANDIDATES_SHOWN)))


def set_member(session: Session, actor: Actor, project_name: str, username: str, role: ProjectRole) -> Member:
    project = _locked(session, actor, project_name, "owner")
    member = _find_member(session, project, username)
    if member is None:
        user = session.scalar(select(User).where(User.username == username))
        with blaming("username"):
            if user is None:
                raise NotFoundError(f"There is no user {username!r}.")
        member = Member(project_id=project.id, user=user, role=role)
        session.add(member)
        record_change(session, actor, "member.add", user.username, project.id, role=role)
    elif role != member.role:
        _refuse_last_owner(session, project, member)
        change = {"from": member.role, "to": role}
        record_change(session, actor, "member.update", member.user.username, project.id, role=change)
        member.role = role
        notify_after_commit(session, ACCESS)
    session.flush()
    return member


def remove_member(session: Session, actor: Actor, project_name: str, username: str) -> None:
    """Owners remove anyone, and anyone may leave."""
    leaving = username == actor.username
    project = _locked(session, actor, project_name, "viewer" if leaving else "owner")
    member = _find_member(session, project, username)
    if member is None:
        raise NotFoundError(f"{username!r} is not a member of project {project.name!r}.")
    _refuse_last_owner(session, project, member)
    session.delete(member)
    record_change(
        session, actor, "member.leave" if leaving else "member.remove", username, project.id, role=member.role
    )
    notify_after_commit(session, ACCESS)


def refuse_sole_owner(session: Session, user_id: int) -> None:
    """Before a user is deleted, and their memberships with them."""
    for member in session.scalars(select(Member).filter_by(user_id=user_id, role="owner")).all():
        session.refresh(member.project, with_for_update=True)
        _refuse_last_owner(session, member.project, member)


def _checked_description(text: str) -> str:
    with blaming("description"):
        if len(text) > DESCRIPTION_LENGTH or "\0" in text:
            raise InvalidInputError(f"A description may have {DESCRIPTION_LENGTH} characters, and no NUL among them.")
    return text


def _locked(session: Session, actor: Actor, name: str, role: ProjectRole) -> Project:
    project = require_project(session, actor, name, role)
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
