"""Keeps a run's artifacts past their time. Any subject may hold them; a pin is the hold that keeps all the rest too."""

from sqlalchemy import ColumnElement, delete, exists, select
from sqlalchemy.orm import Session

from myapp.runs.models import Run
from myapp.runs.queries import require_not_deleted
from myapp.runs.retention.models import Kind, RunHold

PIN = "pin"


def hold(session: Session, run: Run, holder: str, reason: str) -> bool:
    """Whether the hold is new. It also keeps the artifacts of other runs that this one reused.

    It cannot bring back what has gone. A holder that needs the artifacts then calls `require_artifacts`, whose answer
    stands from here on.
    """
    lock_run(session, run.id)
    require_not_deleted(session, run)
    if is_new := session.get(RunHold, (run.id, holder)) is None:
        session.add(RunHold(run_id=run.id, holder=holder, reason=reason))
        session.flush()
    return is_new


def release(session: Session, run: Run, holder: str) -> bool:
    """Whether there was such a hold."""
    return bool(session.connection().execute(delete(RunHold).filter_by(run_id=run.id, holder=holder)).rowcount)


def is_held(kind: Kind) -> ColumnElement[bool]:
    """For queries of `Run`."""
    holds = exists().where(RunHold.run_id == Run.id)
    return holds if kind == "artifacts" else holds.where(RunHold.holder == PIN)


def lock_run(session: Session, run_id: int) -> None:
    """Until the transaction ends. What is read after this is current."""
    session.execute(select(Run.id).filter_by(id=run_id).with_for_update())
