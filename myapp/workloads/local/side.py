"""The `Side` of the local cluster. Its backend has an event loop in a thread of its own."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import replace

from myapp.compute.local import LocalBackend
from myapp.compute.tasks import Reporter, Task
from myapp.compute.workloads import Launch, LogKept
from myapp.database import utc_now
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.events import Ended, Report
from myapp.home import Installation
from myapp.runs.local import local_options
from myapp.workloads.local.reaching import log_tail
from myapp.workloads.local.tasks import task_for

_LOST = Diagnosis("Lost", "its files on this machine are gone, and its process with them", "Start it again.")
_STOPPED = Diagnosis("Stopped", "it was stopped", "Start it again.")


class LocalSide:
    def __init__(self, installation: Installation, report: Reporter) -> None:
        self._installation, self._reporter = installation, report
        self._loop = asyncio.new_event_loop()
        try:
            self._backend = self._loop.run_until_complete(self._make_backend())
        except BaseException:
            self._loop.close()
            raise
        self._thread = threading.Thread(target=self._loop.run_forever, name="local-workloads", daemon=True)
        self._thread.start()

    def keep(self, launch: Launch) -> None:
        task, missing = self._task(launch)
        self._soon(lambda: self._adopt_or(task, _LOST if launch.has_begun else missing))

    def stop(self, launch: Launch) -> None:
        task, _ = self._task(launch)
        self._soon(lambda: self._backend.stop(task.run_id, task.id))
        self._soon(lambda: self._adopt_or(task, _STOPPED))

    def release(self, launch: Launch) -> None:
        self._soon(lambda: self._backend.discard_run(launch.uid))

    def close(self) -> None:
        self._soon(self._backend.close)
        self._soon(lambda: self._loop.call_soon(self._loop.stop))  # after the cancellations
        self._thread.join()
        self._loop.close()

    async def _make_backend(self) -> LocalBackend:
        options = replace(local_options(self._installation), scratch=self._installation.home.workloads)
        return LocalBackend(options, self._installation.patient_storage, self._report)

    def _task(self, launch: Launch) -> tuple[Task, Diagnosis | None]:
        with self._installation.database.read() as session:
            return task_for(session, self._installation.cipher, launch)

    def _soon(self, step: Callable[[], object]) -> None:
        self._loop.call_soon_threadsafe(step)

    def _adopt_or(self, task: Task, obstacle: Diagnosis | None) -> None:
        if obstacle is None:
            self._backend.start(task)
        elif not self._backend.adopt(task):
            self._reporter(Ended(task.run_id, task.id, utc_now(), "Error", diagnosis=obstacle))

    def _report(self, report: Report) -> None:
        if isinstance(report, Ended):
            tail = log_tail(self._installation.home, report.run_id, report.task_id)
            self._reporter(LogKept(report.run_id, report.task_id, report.at, tail))
        self._reporter(report)
