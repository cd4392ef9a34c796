"""Roles, and the groups that give them to many users at once."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor, require_admin
from myapp.accounts.models import ADMIN_ROLE, USER_ROLE, Group, GroupRole, Role, User, UserRole
from myapp.accounts.users import checked_line, keeping_an_admin, rows_with_ids
from myapp.audit.recording import record_change
from myapp.errors import ConflictError, blaming

BUILT_IN_ROLES = (ADMIN_ROLE, USER_ROLE)


@dataclass(frozen=True)
class GroupDetails:
    name: str
    label: str
    description: str
    users: Sequence[int]
    roles: Sequence[int]


def save_role(session: Session, actor: Actor, role: Role | None, name: str) -> None:
    """Add one, or rename `role`."""
    require_admin(actor, "change roles")
    if role is None:
        role = Role(name=_free_name(session, Role, None, name, 64))
        session.add(role)
        record_change(session, actor, "role.create", role.name)
    else:
        _refuse_built_in(role)
        before, role.name = role.name, _free_name(session, Role, role.id, name, 64)
        record_change(session, actor, "role.update", role.name, name={"from": before, "to": role.name})


def delete_role(session: Session, actor: Actor, role: Role) -> None:
    require_admin(actor, "change roles")
    _refuse_built_in(role)
    if any(session.scalar(select(link.id).filter_by(role_id=role.id).limit(1)) for link in (UserRole, GroupRole)):
        raise ConflictError(f"Users or groups have the role {role.name!r}. Take it from them first.")
    session.delete(role)
    record_change(session, actor, "role.delete", role.name)


def save_group(session: Session, actor: Actor, existing: Group | None, details: GroupDetails) -> None:
    require_admin(actor, "change groups")
    group = existing or Group()
    with keeping_an_admin(session):
        group.name = _free_name(session, Group, group.id, details.name, 100)
        group.label = checked_line("label", details.label, 150)
        group.description = checked_line("description", details.description, 512)
        session.add(group)
        group.users = rows_with_ids(session, User, details.users)
        group.roles = rows_with_ids(session, Role, details.roles)
    users, roles = sorted(user.username for user in group.users), sorted(role.name for role in group.roles)
    record_change(session, actor, "group.update" if existing else "group.create", group.name, users=users, roles=roles)


def delete_group(session: Session, actor: Actor, group: Group) -> None:
    require_admin(actor, "change groups")
    if group.users:
        raise ConflictError(f"The group {group.name!r} has users. Remove them first.")
    session.delete(group)
    record_change(session, actor, "group.delete", group.name)


def _refuse_built_in(role: Role) -> None:
    if role.name in BUILT_IN_ROLES:
        raise ConflictError(f"The role {role.name} is built in, and cannot be renamed or deleted.")


def _free_name(session: Session, model: type[Role | Group], own_id: int | None, name: str, longest: int) -> str:
    name = checked_line("name", name, longest, required=True)
    with blaming("name"):
        if session.scalar(
            select(model.id).where(func.lower(model.name) == func.lower(name), model.id != (own_id or 0))
        ):
            raise ConflictError(f"The name {name!r} is taken. Choose another.")
    return name
