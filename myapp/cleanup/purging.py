"""Removes what deleted runs leave, and last of all their rows. So after a kill the next turn finds what is left."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, and_, delete, exists, func, or_, select, update
from sqlalchemy.exc import NoResultFound

from myapp.cleanup.artifacts import Artifacts
from myapp.cleanup.due import Ended, Survey
from myapp.cleanup.scratch import put_owned_aside
from myapp.clusters.models import Cluster
from myapp.compute.local.runner.files import remove_tree
from myapp.home import Installation
from myapp.monitoring.settling import settle_ended_runs
from myapp.runs.kubernetes.logs.models import PodLog
from myapp.runs.kubernetes.models import RunWorkflow
from myapp.runs.kubernetes.observing.upserting import in_batches
from myapp.runs.models import Run, RunDocument, RunEvent
from myapp.runs.retention.models import RunDeletion
from myapp.schedules.models import Slot, SlotRun
from myapp.storage.keys import run_logs_prefix

log = logging.getLogger(__name__)

_LOGS_PATIENCE = timedelta(hours=1)
_SPARED_FOR = timedelta(minutes=30)
_SHORTEST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=1), timedelta(minutes=5)


def purge_deleted_runs(installation: Installation, now: datetime) -> datetime | None:
    """Returns when to look again, if some run has yet to end, or could not be cleared."""
    database = installation.database
    is_due = or_(RunDeletion.spared_at.is_(None), RunDeletion.spared_at <= now - _SPARED_FOR)
    with database.read() as session:
        ready = select(Run.project_id).where(Run.id.in_(select(RunDeletion.run_id).where(is_due)), _is_at_rest(now))
        projects = sorted(set(session.scalars(ready)))
    for project_id in projects:
        _purge_project(Survey(installation, project_id, now))
    with database.read() as session:
        newest = session.scalar(select(func.max(RunDeletion.at)).where(RunDeletion.spared_at.is_(None)))
    return newest and now + min(max((now - newest) / 2, _SHORTEST_PAUSE), _LONGEST_PAUSE)


def _is_at_rest(now: datetime) -> ColumnElement[bool]:
    """Whether driver, watcher, log archiver and schedule are all done with it."""
    in_cluster = exists().where(RunWorkflow.run_id == Run.id, RunWorkflow.removed_at.is_(None))
    archiving = exists().where(PodLog.run_id == Run.id, PodLog.state != "stored")
    return and_(
        Run.finished_at.is_not(None),
        or_(~in_cluster, Run.cluster_id.in_(select(Cluster.id).where(Cluster.removed_at.is_not(None)))),
        or_(~archiving, Run.finished_at <= now - _LOGS_PATIENCE),
        ~exists().where(Slot.run_id == Run.id, Slot.state == "running"),
        ~exists().where(SlotRun.run_id == Run.id, SlotRun.reopened),
    )


def _purge_project(survey: Survey) -> None:
    """Those that were spared are looked at again, since what reused them may be among the others."""
    database, deleted = survey.installation.database, select(RunDeletion.run_id)
    runs = list(survey.runs(None, Run.id.in_(deleted), _is_at_rest(survey.now)))
    settle_ended_runs(database)  # what they used still counts
    with database.read() as session:
        spared = set(session.scalars(deleted.where(RunDeletion.spared_at.is_not(None))))
    artifacts, staying = Artifacts(survey, None), []
    for run in runs:
        if run.id in spared and artifacts.are_in_use(run):  # they pile up behind a cache, so each must cost little
            staying.append(run.id)
            continue
        try:
            with suppress(NoResultFound):  # another process has just finished with it
                _purge(survey, artifacts, run)
        except OSError as error:
            log.warning("The files of the deleted run %s stay for now: %s", run.uid, error)
    for ids in in_batches(staying):
        with database.write() as session:
            session.execute(update(RunDeletion).where(RunDeletion.run_id.in_(ids)).values(spared_at=survey.now))


def _purge(survey: Survey, artifacts: Artifacts, run: Ended) -> None:
    installation, home = survey.installation, survey.installation.home
    installation.storage.delete(run_logs_prefix(survey.project_id, run.uid))
    with installation.database.write() as session:
        owned = put_owned_aside(session, home, survey.project_id, run.uid)
    for folder in (*owned, home.scratch / run.uid, *home.volumes.glob(f"run-{run.uid}.*")):
        remove_tree(str(folder))
    is_cleared = artifacts.discard(run)
    with installation.database.write() as session:
        if is_cleared:
            session.execute(delete(Run).filter_by(id=run.id))
            return
        # The nodes and the document say which files to remove once nobody needs them.
        session.execute(delete(RunEvent).filter_by(run_id=run.id))
        session.execute(update(RunDocument).filter_by(run_id=run.id).values(encrypted_secrets=None))
        session.execute(update(RunDeletion).filter_by(run_id=run.id).values(spared_at=survey.now))
