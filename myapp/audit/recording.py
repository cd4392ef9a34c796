"""Writes the audit log, in the transaction of the change itself."""

from typing import Literal, Protocol

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.audit.models import AuditEntry

REFUSALS_KEPT = 10_000


class Acting(Protocol):
    @property
    def id(self) -> int: ...

    @property
    def username(self) -> str: ...


def record_change(
    session: Session, actor: Acting, action: str, target: str, project_id: int | None = None, **details: object
) -> None:
    """`action` is `subject.verb`, such as `pipeline.save`, and `target` the thing's name. Never pass a secret.

    A detail that changed is `{"from": ..., "to": ...}`.
    """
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


def record_refusal(
    session: Session, user: Acting | None, action: Literal["sign_in.fail", "sign_in.throttle"], address: str
) -> None:
    """Strangers cause these, so only the newest are kept. An unknown name is left out: it may be a password."""
    of_kind = AuditEntry.action == action
    ids = select(AuditEntry.id).where(of_kind).order_by(AuditEntry.id.desc())
    if (surplus := session.scalar(ids.offset(REFUSALS_KEPT - 1).limit(1))) is not None:
        session.execute(delete(AuditEntry).where(of_kind, AuditEntry.id <= surplus))
    user_id, username = (user.id, user.username) if user else (None, "")
    session.add(
        AuditEntry(user_id=user_id, username=username, action=action, target=username, details={"address": address})
    )
