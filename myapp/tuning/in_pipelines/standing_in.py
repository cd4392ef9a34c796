"""Lets the command that follows a run attend to the studies of its tasks, for as long as no worker does."""

import time
from contextlib import ExitStack

from sqlalchemy import select

from myapp.home import Installation
from myapp.tuning.in_pipelines.models import AttendedTask
from myapp.tuning.models import Study, Trial
from myapp.tuning.topics import ENDED

_SECONDS_BETWEEN_LOOKS = 0.5
_LONGEST_WINDING_UP_SECONDS = 60


class Attendant:
    """It also looks after the searches inside those studies' trials."""

    def __init__(self, installation: Installation, run_id: int | None = None, *, study_id: int | None = None) -> None:
        self._installation, self._run_id, self._study_id = installation, run_id, study_id
        self._stack, self._next_look = ExitStack(), 0.0
        self._studies: set[int] = set()

    def look(self, *, is_last: bool = False) -> None:
        if not is_last and time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        of_trials = select(Trial.run_id).where(Trial.study_id.in_(self._studies | {self._study_id}))
        tasks = select(AttendedTask).where((AttendedTask.run_id == self._run_id) | AttendedTask.run_id.in_(of_trials))
        with self._installation.database.read() as session:
            runs = {task.run_id for task in session.scalars(tasks)}
        if not runs or self._installation.wake.has_listeners(ENDED):
            return
        from myapp.tuning.in_pipelines.attending import attend  # few runs need these
        from myapp.tuning.standing_in import standing_in

        for run_id in runs:
            attend(self._installation, run_id, is_last=is_last)
        with self._installation.database.read() as session:
            needy = set(session.scalars(select(Study.id).where(Study.run_id.in_(runs), Study.needs_tuner.is_(True))))
        for study_id in needy - self._studies:
            self._studies.add(study_id)
            self._stack.enter_context(standing_in(self._installation, study_id))

    def finish(self) -> None:
        """After the end of what is followed. Trials that this stops must end too."""
        self.look(is_last=True)
        busy = select(Study.id).where(Study.id.in_(self._studies), Study.needs_tuner.is_(True)).limit(1)
        until = time.monotonic() + _LONGEST_WINDING_UP_SECONDS
        while self._studies and time.monotonic() < until:
            with self._installation.database.read() as session:
                if session.scalar(busy) is None:
                    return
            time.sleep(0.1)
            self.look()

    def close(self) -> None:
        self._stack.close()
