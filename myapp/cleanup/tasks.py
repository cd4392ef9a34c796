from datetime import datetime

from sqlalchemy import or_, select

from myapp.background import background_task
from myapp.cleanup.models import RetentionPolicy
from myapp.database import utc_now
from myapp.home import Installation
from myapp.runs.deleting import PURGE
from myapp.runs.models import Run
from myapp.runs.retention.models import RunDeletion, RunExpiry


@background_task("cleanup.sweep")
def sweep(installation: Installation) -> datetime | None:
    """Each project gets one batch in turn, and then it begins again if any has more."""
    from myapp.cleanup.packages import prune_packages
    from myapp.cleanup.scratch import projects_with_folders, remove_discarded

    policy = RetentionPolicy
    expiring = select(policy.project_id).where(or_(policy.artifact_days > 0, policy.event_days > 0))
    interrupted = select(Run.project_id).where(Run.id.in_(select(RunExpiry.run_id).filter_by(is_done=False)))
    with installation.database.read() as session:
        projects = {*session.scalars(expiring.union(interrupted)), *projects_with_folders(session, installation.home)}
    more = [_sweep_project(installation, project_id) for project_id in sorted(projects)]
    remove_discarded(installation.home)
    prune_packages(installation.home, utc_now())
    return utc_now() if any(more) else None


@background_task(PURGE)
def purge(installation: Installation) -> datetime | None:
    with installation.database.read() as session:
        if session.scalar(select(RunDeletion.run_id).limit(1)) is None:
            return None
    from myapp.cleanup.purging import purge_deleted_runs

    return purge_deleted_runs(installation, utc_now())


def _sweep_project(installation: Installation, project_id: int) -> bool:
    from myapp.cleanup.sweeping import Sweeper  # a worker with nothing to sweep never loads it

    sweeper = Sweeper(installation, project_id, utc_now())
    sweeper.run()
    return sweeper.has_more and not sweeper.problem
