"""Writes the audit log, in the transaction of the change itself."""

from typing import Protocol

from sqlalchemy.orm import Session

from myapp.audit.models import AuditEntry


class Acting(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def username(self) -> str: ...


def record_change(
    session: Session, actor: Acting, action: str, target: str, project_id: int | None = None, **details: object
) -> None:
    """`action` is `subject.verb`, such as `pipeline.save`, and `target` the thing's name. Never pass a secret."""
    session.add(
        AuditEntry(
            user_id=actor.id,
            username=actor.username,
            project_id=project_id,
            action=action,
            target=target,
            details=details,
        )
    )
