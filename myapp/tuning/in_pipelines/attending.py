"""One look at each task that has a study or may get one. It is safe to repeat, also in two processes at once."""

import logging
from datetime import datetime, timedelta

from sqlalchemy import select

from myapp.database import utc_now
from myapp.engine.state import NodeType
from myapp.home import Installation
from myapp.runs.models import RunNode
from myapp.tuning.in_pipelines.models import AttendedTask
from myapp.tuning.in_pipelines.searches import attend_search
from myapp.tuning.outside.following import follow_log

log = logging.getLogger(__name__)

LOOK_AGAIN = timedelta(seconds=2)


def attend(installation: Installation, run_id: int | None = None, *, is_last: bool = False) -> datetime | None:
    """Gives the time of the next look, if a log is still being written. A search is woken when it has news."""
    tasks = select(AttendedTask.run_id, AttendedTask.node_number, RunNode.type).join(
        RunNode, (RunNode.run_id == AttendedTask.run_id) & (RunNode.number == AttendedTask.node_number)
    )
    with installation.database.read() as session:
        found = session.execute(tasks if run_id is None else tasks.where(AttendedTask.run_id == run_id)).all()
    is_following = False
    for run, number, kind in found:
        try:
            if kind == NodeType.SUSPEND:
                attend_search(installation, (run, number))
            else:
                is_following |= follow_log(installation, (run, number), is_last=is_last)
        except Exception:  # it is tried again, and must not hold up the others
            log.exception("The study of task %s of run %s could not be attended to.", number, run)
    return utc_now() + LOOK_AGAIN if is_following else None
