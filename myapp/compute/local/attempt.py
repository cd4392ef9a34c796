"""Sees one task through: starts it unless it has begun, then reports what its journal says."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from myapp.compute.local.ending import Ending, GangEnding, ended
from myapp.compute.local.gang_exits import state_after
from myapp.compute.local.images import Imaging, find_imaging
from myapp.compute.local.inputs import stage_inputs
from myapp.compute.local.leftovers import finish_lost
from myapp.compute.local.options import LocalOptions
from myapp.compute.local.planning import Site, build_plan
from myapp.compute.local.references import ADDRESS
from myapp.compute.local.runner import journal
from myapp.compute.local.runner.faults import TaskError, internal_fault, machine_fault
from myapp.compute.local.runner.plan import Plan
from myapp.compute.local.supervisors import Assignment, Supervisors
from myapp.compute.local.verdict import exit_message
from myapp.compute.tasks import Reporter, Task
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.events import (
    ContainerChanged,
    Ended,
    Held,
    InputsStaged,
    MemberChanged,
    Ready,
    Report,
    Reported,
    Started,
    Warned,
)
from myapp.engine.gangs import gang_of
from myapp.storage import Storage

_HANDOVER_PAUSES = (0, 0, 0.01, 0.05, 0.2, 1.0)
_FIRST_POLL_SECONDS = 0.005
_LONGEST_POLL_SECONDS = 0.2
_REWRITTEN = (
    "paths are rewritten on this machine: in commands, scripts and variables, {} became the task's own. "
    'See "What rewriting does" in docs/local-backend.md'
)
_AS_A_PROCESS = (
    "Cubeyard's own image is not on this machine, so what needs only that runs as a process, with Cubeyard's Python. "
    'See "The built-in image" in docs/local-containers.md'
)

_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Services:
    options: LocalOptions
    site: Site
    storage: Storage
    supervisors: Supervisors
    engine_supervisors: Supervisors
    """For tasks in images. They stay out of the others' namespaces, in which an engine would not work."""
    starting: asyncio.Semaphore
    threads: Executor
    report: Reporter


class Attempt:
    def __init__(self, task: Task, folder: str, services: Services) -> None:
        self._task = task
        self._folder = folder
        self._services = services
        self._news = asyncio.Event()
        self._cancelled = threading.Event()
        self._assignment: Assignment | None = None
        self._records: list[journal.Record] = []
        self._offset = 0
        self._reports: list[Report] = []
        self._has_started = False
        self._gang = gang_of(task.template)
        members = task.template["containerSet"]["containers"] if "containerSet" in task.template else []
        self._unfinished_members = {member.get("name", ""): False for member in members}
        """Whether each has been reported as running."""

    async def run(self) -> Ended:
        try:
            if not journal.began(self._folder):
                await self._start()
            ending = self._ending(await self._follow())
            storage = self._services.storage
            last = await self._in_thread(lambda: ending.report(storage)) if ending.blocks else ending.report(storage)
        except OSError as error:
            last = ended(self._task, datetime.now(UTC), machine_fault("keep the task's files", error).fault, {}, {})
        except Exception as error:  # the task's outer boundary: without an end, its run would hang
            _log.exception("The task %s of the run %s could not be followed", self._task.id, self._task.run_id)
            last = ended(self._task, datetime.now(UTC), internal_fault(error).fault, {}, {})
        for name in self._unfinished_members:
            self._emit(ContainerChanged(last.run_id, last.task_id, last.at, name, "Failed", "the task ended before it"))
        return last

    def interrupt(self) -> None:
        """Cut staging short, and look at the journal again."""
        self._cancelled.set()
        self._news.set()

    def repeat_reports(self) -> None:
        for report in list(self._reports):
            self._services.report(report)

    def _ending(self, finished: journal.Finished) -> Ending:
        hidden = self._services.site.host["hidden"]
        if self._gang:
            return GangEnding(self._task, self._gang, self._folder, self._records, finished, hidden)
        exits = [record for record in self._records if record["kind"] == "exited"]
        return Ending(self._task, self._folder, exits, finished, hidden)

    async def _start(self) -> None:
        staging = f"{self._folder}/inputs-{os.urandom(6).hex()}"
        try:
            plan = build_plan(self._task, self._services.site, self._folder, staging, await self._imaging())
            if plan["inputs"]:
                await self._in_thread(
                    lambda: stage_inputs(self._task, self._services.storage, staging, self._cancelled)
                )
            await self._hand_over(plan)
        except TaskError as error:
            journal.finish_unstarted(self._folder, error.fault)

    async def _imaging(self) -> Imaging | None:
        task, options = self._task, self._services.options
        if options.containers == "off" or "http" in task.template:
            return None
        imaging = await self._in_thread(lambda: find_imaging(task, options))
        if imaging is None:
            self._emit(Warned(task.run_id, task.id, datetime.now(UTC), _AS_A_PROCESS))
        return imaging

    async def _hand_over(self, plan: Plan) -> None:
        """Sending a plan twice is harmless, since only one supervisor can claim the journal."""
        supervisors = self._services.engine_supervisors if "engine" in plan else self._services.supervisors
        for pause in _HANDOVER_PAUSES:
            if pause:
                await asyncio.sleep(pause)
            async with self._services.starting:
                if journal.began(self._folder):
                    return
                self._assignment = await supervisors.assign(plan, self._news.set)
                while not self._assignment.is_over and not journal.began(self._folder):
                    await self._wait()
            if journal.began(self._folder):
                return
        raise TaskError(
            "LauncherFailed",
            "no process could be started to supervise it",
            "Check the machine's free memory and disk space and its limit on processes, then retry the run.",
        )

    async def _follow(self) -> journal.Finished:
        pause = _FIRST_POLL_SECONDS
        while not (finished := self._read()):
            if self._assignment and not self._assignment.is_over:
                await self._wait()
            elif journal.is_attended(self._folder):  # by a supervisor that answers to another backend
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wait(), pause)
                pause = min(2 * pause, _LONGEST_POLL_SECONDS)
            else:
                return self._read() or await self._in_thread(lambda: finish_lost(self._folder, self._records))
        # It was stopped before it was claimed. A supervisor that has yet to read the plan must still find that journal.
        while not self._records and self._assignment and not self._assignment.is_over:
            await self._wait()
        return finished

    async def _wait(self) -> None:
        await self._news.wait()
        self._news.clear()

    def _read(self) -> journal.Finished | None:
        records, self._offset = journal.read(self._folder, self._offset)
        for record in records:
            if record["kind"] == "finished":
                return record
            self._records.append(record)
            self._announce(record)
        return None

    def _announce(self, record: journal.Record) -> None:
        head = (self._task.run_id, self._task.id, datetime.fromtimestamp(record["at"], UTC))
        if self._gang and (member := state_after(record, self._gang)):
            self._emit(MemberChanged(*head, member))
        if record["kind"] == "staged":
            self._emit(InputsStaged(*head, record["artifacts"], record["size"]))
        elif record["kind"] == "waiting":
            self._emit(Held(*head, Diagnosis(record["reason"], record["cause"], record["next_step"])))
        elif record["kind"] == "rewritten":
            self._emit(Warned(*head, _REWRITTEN.format(", ".join(record["prefixes"]))))
        elif record["kind"] == "warned":
            self._emit(Warned(*head, record["text"]))
        elif record["kind"] == "reported":
            self._emit(Reported(*head, sum(each["kind"] == "reported" for each in self._records), record["text"]))
        elif record["kind"] == "ready":
            self._emit(Ready(*head, ADDRESS))
        elif record["kind"] == "running":
            if not self._has_started and (record["role"] != "transfer" or "http" in self._task.template):
                self._has_started = True
                self._emit(Started(*head))
            if record["role"] == "main" and self._unfinished_members.get(record["container"]) is False:
                self._unfinished_members[record["container"]] = True
                self._emit(ContainerChanged(*head, record["container"], "Running"))
        elif (
            record["kind"] == "exited" and record["role"] == "main" and record["container"] in self._unfinished_members
        ):
            name = record["container"]
            del self._unfinished_members[name]
            if record["code"]:
                self._emit(
                    ContainerChanged(*head, name, "Error" if record["fault"] else "Failed", exit_message(record))
                )
            else:
                self._emit(ContainerChanged(*head, name, "Succeeded"))

    def _emit(self, report: Report) -> None:
        self._reports.append(report)
        self._services.report(report)

    async def _in_thread(self, work: Callable[[], _Result]) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._services.threads, work)
