"""Deletes a run. It is gone for users at the commit; its row stays until `cleanup.purging` has removed its things."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.audit.recording import record_change
from myapp.database import notify_after_commit
from myapp.errors import ConflictError
from myapp.runs.models import Run
from myapp.runs.retention.holds import PIN
from myapp.runs.retention.models import RunDeletion, RunHold
from myapp.runs.steering import locked_run, stop_run
from myapp.wake import CHANGES

PURGE = "cleanup.purge"


def delete_run(session: Session, actor: Actor, reference: str) -> None:
    """An unfinished run is terminated. A pin or any other hold forbids it."""
    run = locked_run(session, actor, reference)
    if held := session.scalar(select(RunHold).filter_by(run_id=run.id).order_by(RunHold.created_at).limit(1)):
        advice = " Unpin it first." if held.holder == PIN else ""
        raise ConflictError(f"The run {run.name} cannot be deleted. {held.reason}{advice}")
    if run.finished_at is None:
        stop_run(session, actor, run.uid, "Terminate")
    run.idempotency_key = None
    session.execute(update(Run).filter_by(resubmitted_from_id=run.id).values(resubmitted_from_id=None))
    session.add(RunDeletion(run_id=run.id))
    record_change(session, actor, "run.delete", run.name, run.project_id, run=run.uid)
    notify_after_commit(session, PURGE, CHANGES)
