"""The `TaskBackend` for this machine."""

import asyncio
import glob
import logging
import os
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from myapp.compute.local.attempt import Attempt, Services
from myapp.compute.local.host import base_environment, describe_host
from myapp.compute.local.interpreter import find_interpreter
from myapp.compute.local.options import Isolation, LocalOptions
from myapp.compute.local.planning import Site
from myapp.compute.local.runner import journal
from myapp.compute.local.runner.faults import TaskError, stopped_before_start
from myapp.compute.local.runner.files import remove_tree
from myapp.compute.local.scratch import child, is_file_name, task_folder
from myapp.compute.local.supervisors import Supervisors
from myapp.compute.tasks import Reporter, Task
from myapp.engine.events import Report
from myapp.storage import Storage

_THREADS = 16  # mostly waiting for the disk; enough that a few large artifacts do not hold up small ones

_log = logging.getLogger(__name__)


class LocalBackend:
    """Make it inside a running event loop. It never reports from within one of its own methods."""

    def __init__(self, options: LocalOptions, storage: Storage, report: Reporter) -> None:
        self._loop = asyncio.get_running_loop()
        self._reporter = report
        self._scratch = os.path.realpath(options.scratch)
        self._claims = os.path.realpath(options.volumes)
        for folder in (self._scratch, self._claims):
            os.makedirs(folder, 0o700, exist_ok=True)
        unusable = None
        try:
            python = find_interpreter(options.python)
        except TaskError as error:  # tasks that are running must still be followed, so only new ones are refused
            python, unusable = find_interpreter(None), error.fault
        environment = base_environment(options, python)
        host = describe_host(options, self._scratch, environment, python)
        workspaces = os.path.realpath(options.workspaces) if options.workspaces else None
        packages = os.path.realpath(options.packages) if options.packages else None
        self._services = Services(
            options=options,
            site=Site(host, environment, self._claims, workspaces, packages, unusable),
            storage=storage,
            supervisors=Supervisors(host),
            engine_supervisors=Supervisors(host | {"isolation": "rewrite"}),
            starting=asyncio.Semaphore(options.max_starting),
            threads=ThreadPoolExecutor(_THREADS, "local-files"),
            report=self._report,
        )
        self._remover = ThreadPoolExecutor(1, "local-removal")
        self._attempts: dict[str, tuple[Attempt, asyncio.Task[None]]] = {}
        self._closed = False

    @property
    def isolation(self) -> Isolation:
        """How paths are kept private. The first use starts the launcher, and blocks until it has tried."""
        return self._services.supervisors.launcher.isolation()

    def start(self, task: Task) -> None:
        folder = task_folder(self._scratch, task.run_id, task.id)
        if folder in self._attempts:
            self._loop.call_soon(self._repeat, task, self._attempts[folder][0])
        else:
            attempt = Attempt(task, folder, self._services)
            self._attempts[folder] = (attempt, self._loop.create_task(self._see_through(folder, attempt)))

    def adopt(self, task: Task) -> bool:
        folder = task_folder(self._scratch, task.run_id, task.id)
        if folder not in self._attempts and not journal.began(folder):
            return False
        self.start(task)
        return True

    def stop(self, run_id: str, task_id: str) -> None:
        """The request is kept on disk, so it also holds for a task that is started or adopted later."""
        folder = task_folder(self._scratch, run_id, task_id)
        try:
            journal.request_stop(folder)
            journal.finish_unstarted(folder, stopped_before_start().fault)
        except OSError:
            _log.exception("The task %s of the run %s could not be told to stop", task_id, run_id)
        if folder in self._attempts:
            self._attempts[folder][0].interrupt()

    def release(self, run_id: str, task_id: str) -> None:
        self._remover.submit(_remove_logging_faults, task_folder(self._scratch, run_id, task_id))

    def run_ids(self) -> list[str]:
        """The runs that have a folder here."""
        return list(filter(is_file_name, os.listdir(self._scratch)))

    def discard_run(self, run_id: str) -> Future[None]:
        """Remove what is left of a run whose tasks have all ended. A retry of it may start tasks at once."""
        return self._discard(self._scratch, run_id)

    def discard_claim(self, name: str) -> Future[None]:
        """Remove a claim's folder. A task that uses the claim again from now on finds it empty."""
        return self._discard(self._claims, name)

    def close(self) -> None:
        """Removals that were asked for still finish, before the process exits."""
        self._closed = True
        for attempt, coroutine in self._attempts.values():
            coroutine.cancel()
            attempt.interrupt()
        self._attempts.clear()
        self._services.supervisors.close()
        self._services.engine_supervisors.close()
        self._services.threads.shutdown(wait=False, cancel_futures=True)

    async def _see_through(self, folder: str, attempt: Attempt) -> None:
        last = await attempt.run()
        self._attempts.pop(folder, None)
        self._report(last)

    def _repeat(self, task: Task, attempt: Attempt) -> None:
        """Unless the task has ended meanwhile, since nothing may follow `Ended`."""
        if task_folder(self._scratch, task.run_id, task.id) in self._attempts:
            attempt.repeat_reports()

    def _report(self, report: Report) -> None:
        if self._closed:
            return
        try:
            self._reporter(report)
        except Exception as error:  # the listener's fault is not the task's, so it goes where a callback's would
            self._loop.call_exception_handler({"message": "A task's report was not taken", "exception": error})

    def _discard(self, parent: str, name: str) -> Future[None]:
        with suppress(FileNotFoundError):
            os.rename(child(parent, name), f"{parent}/.discarded-{os.urandom(8).hex()}")
        # A crash may have left others.
        return self._remover.submit(_remove_all, f"{glob.escape(parent)}/.discarded-*")


def _remove_all(pattern: str) -> None:
    for path in glob.glob(pattern):
        _remove_logging_faults(path)


def _remove_logging_faults(path: str) -> None:
    try:
        remove_tree(path)
    except OSError as error:
        _log.warning("%s could not be removed: %s", path, error)
