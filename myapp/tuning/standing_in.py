"""Lets a command move one study on, and drive its trials, for as long as no server does."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.home import Installation
from myapp.runs.driving.standing_in import standing_in_for
from myapp.runs.models import Run
from myapp.runs.queueing.destinations import candidates_for
from myapp.tuning.budgets import spec_of
from myapp.tuning.finding import studies_in_need
from myapp.tuning.launching import TunerProcess
from myapp.tuning.models import UNDER_WAY, Study, Trial
from myapp.tuning.preparing import destination_of
from myapp.tuning.topics import TEND

_WORKER_CHECK_SECONDS = 0.5


@contextmanager
def standing_in(installation: Installation, study_id: int) -> Iterator[Future[None]]:
    """Works until the block ends. The future ends earlier only by an error of the driver."""
    with installation.database.read() as session:
        study = session.get_one(Study, study_id)
        on_kubernetes = bool(candidates_for(session, study.project, destination_of(spec_of(study))).groups)

    def runs(session: Session) -> Sequence[int]:
        own = select(Run.id).join(Trial).where(Trial.study_id == study_id, Trial.state.in_(UNDER_WAY))
        return session.scalars(own).all()

    leaving = threading.Event()
    keeper = threading.Thread(target=_keep_a_tuner, args=(installation, study_id, leaving), name="study", daemon=True)
    keeper.start()
    try:
        with standing_in_for(installation, runs, on_kubernetes=on_kubernetes) as driver:
            yield driver
    finally:
        leaving.set()
        keeper.join()


def _keep_a_tuner(installation: Installation, study_id: int, leaving: threading.Event) -> None:
    with closing(TunerProcess(study_id)) as tuner:
        while not leaving.is_set():
            if not installation.wake.has_listeners(TEND):
                with installation.database.read() as session:
                    is_needed = bool(studies_in_need(session, study_id))
                if is_needed:
                    tuner.keep_running(installation)
            leaving.wait(_WORKER_CHECK_SECONDS)
