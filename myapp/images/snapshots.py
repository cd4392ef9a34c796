"""The stored states against which a container's changes are found."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.images.models import Build, Snapshot
from myapp.workloads.models import Workload
from myapp.workloads.timeline import tell


def present_snapshot(session: Session, workload_id: int, start: int) -> Snapshot | None:
    return session.scalar(select(Snapshot).filter_by(workload_id=workload_id, start=start, pending_for=0))


def advance(session: Session, build: Build) -> None:
    """The build has succeeded, so the next save, and the next start of its shell, go on from its image."""
    session.execute(select(Workload.id).filter_by(id=build.workload_id).with_for_update())
    pending = session.scalar(select(Snapshot).filter_by(workload_id=build.workload_id, pending_for=build.id))
    if pending is not None:
        session.execute(delete(Snapshot).filter_by(workload_id=build.workload_id, start=pending.start, pending_for=0))
        pending.pending_for = 0
    shell = session.get(Workload, build.workload_id, populate_existing=True) if build.workload_id else None
    if shell and build.method == "shell":
        shell.image, shell.state = build.reference, {**shell.state, "base": f"{build.reference}@{build.digest}"}
        tell(session, shell, "saved", f"Saved as {build.reference}.")


def discard_pending(session: Session, build: Build) -> None:
    session.execute(delete(Snapshot).filter_by(workload_id=build.workload_id, pending_for=build.id))


def discard_all(session: Session, workload_id: int) -> None:
    session.execute(delete(Snapshot).filter_by(workload_id=workload_id))
