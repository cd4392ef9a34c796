"""Which runs a cluster's watcher has to follow, and which finished ones it has to clear away."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, and_, exists, or_, select
from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.clusters.options import options_of
from myapp.engine.state import Phase
from myapp.runs.driving.ownership import Unfinished
from myapp.runs.kubernetes.errands import Address
from myapp.runs.kubernetes.logs.models import PodLog
from myapp.runs.kubernetes.models import RunWorkflow
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.models import Run
from myapp.runs.queries import NOT_DELETED
from myapp.runs.queueing.models import RunPlacement
from myapp.runs.retention.expiry import has_expired
from myapp.runs.retention.holds import is_held

_REMOVALS_AT_ONCE = 200

Mark = tuple[str, str]
"""A run's uid and name. A copy of its Workflow, such as `argo resubmit` makes, has the label but not the name."""


def admitted_runs(session: Session, cluster: Cluster) -> list[Unfinished]:
    query = select(Run.id, Run.driver, Run.wanted_revision).filter_by(finished_at=None, cluster_id=cluster.id)
    admitted = query.join(RunPlacement, RunPlacement.run_id == Run.id).where(RunPlacement.admitted_at.is_not(None))
    return sorted(Unfinished(*row) for row in session.execute(admitted))


def workflow_row(session: Session, run: Run) -> RunWorkflow:
    """Made before the Workflow is, so that none can be in a cluster without a trace here."""
    if (stored := session.get(RunWorkflow, run.id)) is None:
        session.add(stored := RunWorkflow(run_id=run.id, attempt=run.attempt))
    return stored


def address_of(run: Run, cluster: Cluster) -> Address:
    return Address(run.id, run.uid, run.attempt, cluster.namespace_of(run.project_id), run.name)


def kept_long_enough(session: Session, cluster: Cluster, now: datetime) -> list[Address]:
    """A removal that was decided goes on, also if a pin has come since."""
    is_free = or_(~is_held("cluster"), has_expired("cluster"))
    return _addresses(session, cluster, and_(is_past_keeping(cluster, now), is_free, ~awaits_its_logs()))


def is_past_keeping(cluster: Cluster, now: datetime) -> ColumnElement[bool]:
    options = options_of(cluster)
    succeeded = Run.workflow_phase == str(Phase.SUCCEEDED)
    due = or_(
        and_(succeeded, Run.finished_at <= now - timedelta(seconds=options.keep_succeeded_seconds)),
        and_(~succeeded, Run.finished_at <= now - timedelta(seconds=options.keep_failed_seconds)),
        and_(~NOT_DELETED, Run.finished_at.is_not(None)),
    )
    present = select(RunWorkflow.run_id).filter_by(removed_at=None)
    return and_(Run.id.in_(present), due)


def awaits_its_logs() -> ColumnElement[bool]:
    """The log of a pod that is gone can gain nothing from a wait."""
    of_present_pod = (PodLog.pod_uid == RunPod.uid, RunPod.deleted_at.is_(None))
    return exists().where(PodLog.run_id == Run.id, PodLog.state != "stored", *of_present_pod)


def finished_among(session: Session, cluster: Cluster, workflows: Collection[Mark]) -> list[Address]:
    if not workflows:
        return []
    finished = and_(Run.uid.in_({uid for uid, _ in workflows}), Run.finished_at.is_not(None))
    return [each for each in _addresses(session, cluster, finished) if (each.run_uid, each.name) in workflows]


def _addresses(session: Session, cluster: Cluster, condition: ColumnElement[bool]) -> list[Address]:
    runs = select(Run).filter_by(cluster_id=cluster.id).where(condition).limit(_REMOVALS_AT_ONCE)
    return [address_of(run, cluster) for run in session.scalars(runs)]
