"""Writes what was decided to the rows and the timeline."""

from datetime import datetime

from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.database import Database, notify_after_commit
from myapp.serving.control.facts import Why
from myapp.serving.control.plans import End, Note, Plan, Scale, Serve, TakeOver
from myapp.serving.models import HAS_REPLICAS, HOLDS_ROOM, Revision, Service
from myapp.serving.revisions import end_revision, lock_service
from myapp.serving.timeline import label_of, tell
from myapp.serving.topics import EVERYONE


def carry_out(session: Session, plan: Plan, now: datetime) -> None:
    """The caller has locked the service."""
    for revision_id, change in plan.changes:
        revision = session.get_one(Revision, revision_id)
        match change:
            case Serve():
                revision.phase, revision.ready_at = "Serving", now
                tell(session, revision, "serving", f"The first replica of {label_of(revision)} is ready.")
            case TakeOver():
                revision.role = "stable"
                tell(session, revision, "rolled_out", f"The rollout of {label_of(revision)} is complete.")
            case End(phase, why):
                end_revision(session, revision, phase, why.reason, why.cause, why.next_step)
            case Scale(replicas, because):
                step = f"from {revision.wanted_replicas} to {replicas} replica{'s' * (replicas != 1)}"
                tell(session, revision, "scaled", f"Scaled {label_of(revision)} {step}: {because}.")
                revision.wanted_replicas = replicas
            case Note(why):
                _note(session, revision, why)
        notify_after_commit(session, *EVERYONE)


def remove_deleted(database: Database) -> None:
    """A deleted service's row goes after its replicas and its room, unless their cluster was removed."""
    occupied = select(Revision.id).join(Revision.cluster).where(Revision.service_id == Service.id)
    occupied = occupied.where(or_(HAS_REPLICAS, HOLDS_ROOM), Cluster.removed_at.is_(None))
    vacated = select(Service.id).where(Service.name.is_(None), ~occupied.exists())
    with database.read() as session:
        found = session.scalars(vacated).all()
    for service_id in found:
        with database.write() as session:
            if lock_service(session, service_id) and session.scalar(vacated.filter_by(id=service_id)):
                session.execute(delete(Service).filter_by(id=service_id))
                notify_after_commit(session, *EVERYONE)


def _note(session: Session, revision: Revision, why: Why | None) -> None:
    if why is None:
        revision.reason = revision.cause = revision.next_step = None
    else:
        revision.reason, revision.cause, revision.next_step = why.reason, why.cause, why.next_step
        tell(session, revision, "waiting", why.cause, level="warning", reason=why.reason, next_step=why.next_step)
