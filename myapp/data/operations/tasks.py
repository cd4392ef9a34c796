from datetime import datetime
from functools import cache

from sqlalchemy import delete, select

from cubeyard.workflow.duties import Duty
from myapp.background import background_task
from myapp.background_process import BackgroundProcess
from myapp.data.operations.bridging import BRIDGES
from myapp.data.operations.limits import KEPT_FOR
from myapp.data.operations.models import UNFINISHED, Operation
from myapp.data.operations.scratch import sweep_scratch
from myapp.data.operations.stepping import advance
from myapp.data.operations.topics import DUE, LOOK, STEPS
from myapp.database import utc_now
from myapp.home import Installation
from myapp.runs.step_tending import tend_steps
from myapp.subjects import subject_modules
from myapp.wake import PipeWake


@background_task(DUE)
def keep_a_dispatcher(installation: Installation) -> None:
    with installation.database.read() as session:
        is_needed = session.scalar(select(Operation.id).where(Operation.phase.in_(UNFINISHED)).limit(1))
    if is_needed:
        _dispatcher(str(installation.home.root)).keep_running(installation)
        PipeWake(installation.home.wake).notify(LOOK)


@cache
def _dispatcher(home: str) -> BackgroundProcess:
    return BackgroundProcess("myapp.data.operations.dispatcher", DUE)


@background_task(STEPS)
def attend_to_steps(installation: Installation) -> datetime | None:
    return tend_steps(installation, _is_bridged, advance)


def _is_bridged(duty: Duty) -> bool:
    if duty not in BRIDGES:
        subject_modules("steps")
    return duty in BRIDGES


@background_task("operations.sweep")
def sweep_operations(installation: Installation) -> None:
    sweep_scratch(installation)
    with installation.database.write() as session:
        for is_quick, kept_for in KEPT_FOR.items():
            expired = delete(Operation).where(Operation.finished_at < utc_now() - kept_for)
            session.execute(expired.filter_by(is_quick=is_quick))
