"""Setting, deleting and reading a project's secrets."""

import re

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from cubeyard.workflow.problems import Problem
from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.cipher import Cipher
from myapp.compute.masking import MAX_ENCODED_BYTES, can_be_masked
from myapp.database import notify_after_commit, utc_now
from myapp.errors import ConflictError, InvalidInputError, NotFoundError
from myapp.projects.access import require_project
from myapp.secrets.models import SECRET_NAME_LENGTH, ProjectSecret
from myapp.wake import DRIVERS

MAX_VALUE_BYTES = MAX_ENCODED_BYTES
MAX_SECRETS = 100
MAX_TOTAL_BYTES = 256 * 1024  # they share a process's room for arguments, which is 1 MiB on macOS

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_RESERVED_PREFIXES = ("CUBEYARD_", "ARGO_", "KUBERNETES_", "LD_", "DYLD_")
_RESERVED_NAMES = frozenset(
    (
        *("PATH", "HOME", "HOSTNAME", "PWD", "TMPDIR", "SHELL", "IFS", "ENV", "BASH_ENV", "SHELLOPTS", "PS4"),
        *("PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP", "PYTHONUSERBASE", "PYTHONUNBUFFERED", "NODE_OPTIONS"),
        *("CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES"),
    )
)


def set_secret(
    session: Session, cipher: Cipher, actor: Actor, project_name: str, name: str, value: str
) -> ProjectSecret:
    project = require_project(session, actor, project_name, "developer")
    data = value.encode()
    faults = {("path", "name"): _name_fault(name), ("body", "value"): _value_fault(data)}
    if problems := [Problem(fault, path=field) for field, fault in faults.items() if fault]:
        raise InvalidInputError(" ".join(problem.message for problem in problems), problems)
    _require_room(session, project.id, name, len(data))
    stored = session.scalar(select(ProjectSecret).filter_by(project_id=project.id, name=name))
    record_change(session, actor, "secret.update" if stored else "secret.create", name, project.id)
    stored = stored or ProjectSecret(project_id=project.id, name=name)
    stored.encrypted_value, stored.size, stored.masked = cipher.encrypt(data), len(data), can_be_masked(data)
    stored.updated_at, stored.updated_by = utc_now(), actor.username
    session.add(stored)
    try:
        session.flush()
    except IntegrityError:
        raise ConflictError(f"Someone else has just created the secret {name}. Save again to replace it.") from None
    notify_after_commit(session, DRIVERS)
    return stored


def delete_secret(session: Session, actor: Actor, project_name: str, name: str) -> None:
    project = require_project(session, actor, project_name, "developer")
    stored = session.scalar(select(ProjectSecret).filter_by(project_id=project.id, name=name))
    if stored is None:
        raise NotFoundError(f"Project {project.name!r} has no secret {name!r}.")
    session.delete(stored)
    record_change(session, actor, "secret.delete", name, project.id)
    notify_after_commit(session, DRIVERS)


def secret_names(session: Session, project_id: int) -> set[str]:
    return set(session.scalars(select(ProjectSecret.name).filter_by(project_id=project_id)))


def secret_values(session: Session, cipher: Cipher, project_id: int) -> dict[str, bytes]:
    """For whoever drives a run, never for a response."""
    rows = session.execute(select(ProjectSecret.name, ProjectSecret.encrypted_value).filter_by(project_id=project_id))
    return {name: cipher.decrypt(encrypted) for name, encrypted in rows}


def _name_fault(name: str) -> str | None:
    if not _VARIABLE.fullmatch(name) or len(name) > SECRET_NAME_LENGTH:
        return (
            f"A secret's name is that of a variable: up to {SECRET_NAME_LENGTH} of the letters A to Z, digits and "
            "underscores, with no digit first."
        )
    if prefix := next((each for each in _RESERVED_PREFIXES if name.upper().startswith(each)), None):
        return f"Names that start with {prefix} are reserved. Choose another name."
    if name.upper() in _RESERVED_NAMES:
        return f"{name} is reserved, because it changes how every task runs. Choose another name."
    return None


def _value_fault(value: bytes) -> str | None:
    if not value:
        return "The value is empty."
    if b"\0" in value:
        return "A variable cannot hold a NUL character. Store binary data as base64."
    if len(value) > MAX_VALUE_BYTES:
        return f"The value has {len(value):,} bytes, and the limit is {MAX_VALUE_BYTES:,}."
    return None


def _require_room(session: Session, project_id: int, name: str, size: int) -> None:
    others = select(func.count(), func.coalesce(func.sum(ProjectSecret.size), 0)).select_from(ProjectSecret)
    count, total = session.execute(others.filter_by(project_id=project_id).where(ProjectSecret.name != name)).one()
    if count >= MAX_SECRETS or total + size > MAX_TOTAL_BYTES:
        raise ConflictError(
            f"A project may have {MAX_SECRETS} secrets with {MAX_TOTAL_BYTES >> 10} KiB in all. Delete one first."
        )
