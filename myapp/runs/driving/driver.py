"""The loop that advances runs: take the engine's turns, store them in one transaction, and only then act."""

import asyncio
import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from myapp.compute.local import LocalBackend
from myapp.database import utc_now
from myapp.engine.actions import AcquireLocks, Action, LookUpCache, ReleaseLocks, SaveCache, StartTask, StopTask
from myapp.engine.engine import Turn
from myapp.engine.events import CacheAnswered, InputsStaged, MemberChanged, Report, Started
from myapp.engine.pods import drops_claims_on_failure
from myapp.engine.state import Phase
from myapp.home import Installation
from myapp.leases.status import watch_is_running
from myapp.runs.driving import cache
from myapp.runs.driving.dispatching import Dispatcher
from myapp.runs.driving.driven import DrivenRun
from myapp.runs.driving.locks import Locks
from myapp.runs.driving.ownership import (
    RunFaultError,
    Unfinished,
    blaming,
    claim,
    drop,
    runs_in_the_way,
    unfinished_runs,
)
from myapp.runs.driving.reserve import keep_reserve, spend_reserve
from myapp.runs.driving.resource_tasks import ResourceTasks
from myapp.runs.labels import index_labels
from myapp.runs.local import local_options
from myapp.runs.manifests import record_manifests
from myapp.runs.metrics.storing import MetricsCollector, note_metrics
from myapp.runs.models import Run
from myapp.wake import DRIVERS

log = logging.getLogger(__name__)

_REMINDER = timedelta(seconds=2)
"""Makes up for a lost wake-up, and notices a driver that died."""
_LEADER = "watch-"
_LONGEST_SLEEP = 30.0
"""The loop's clock stands still while a laptop sleeps, and deadlines do not."""
_UNHURRIED_SECONDS = 0.025
"""News that starts nothing waits this long for company, so a short task costs one transaction, not two."""

Chosen = Callable[[Session], Collection[int]]
"""Gives the ids of the runs that a command drives."""


async def drive(installation: Installation, only: int | Chosen | None = None) -> None:
    """Drive every run of the local cluster until cancelled; or `only` some, until a `watch` is there to take over.

    Tasks go on when this ends or is killed, and the next driver adopts them.
    """
    while True:
        try:
            with closing(_Driver(installation, only)) as driver:
                try:
                    await driver.run()
                    return
                except RunFaultError as fault:
                    driver.drop(fault)
        except OperationalError as error:
            # The runs are sound. What was not stored is found again by a new driver, as after a crash.
            if not spend_reserve(installation.home.reserve):
                if only:
                    raise
                log.error("Runs wait for the database: %s", error.orig)
                await asyncio.sleep(_REMINDER.total_seconds())


class _Driver:
    def __init__(self, installation: Installation, only: int | Chosen | None) -> None:
        self._installation, self._database, self._only = installation, installation.database, only
        self._poke = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._storage = installation.storage
        self._backend = LocalBackend(local_options(installation), installation.patient_storage, self._take_report)
        self._dispatcher = Dispatcher(self._backend, installation.settings)
        self._locks = Locks()
        self._resources = ResourceTasks(installation.cipher, self._backend.discard_claim)
        self._metrics = MetricsCollector(self._database, self._storage)
        self._runs: dict[int, DrivenRun] = {}
        self._by_uid: dict[str, DrivenRun] = {}
        self._due: dict[DrivenRun, None] = {}
        self._alarms: dict[object, asyncio.TimerHandle] = {}
        self._unhurried: asyncio.TimerHandle | None = None
        self._must_look = True
        self._listener = installation.wake.listen(DRIVERS)
        self._name = self._listener.id if only else f"{_LEADER}{self._listener.id}"
        self._loop.add_reader(self._listener.fileno(), self._woken)

    async def run(self) -> None:
        if self._only is None:
            self._sweep()
            self._metrics.wake()
        while True:
            self._poke.clear()
            looked = self._must_look
            if looked and self._only and watch_is_running(self._installation):
                return
            if looked:
                self._look_around()
            self._step(looked)
            await asyncio.sleep(0)  # with work always due, the backend must still be heard
            await self._poke.wait()

    def drop(self, fault: RunFaultError) -> None:
        drop(self._database, fault, self._backend.stop)

    def close(self) -> None:
        for timer in (self._unhurried, *self._alarms.values()):
            if timer:
                timer.cancel()
        self._loop.remove_reader(self._listener.fileno())
        self._backend.close()
        self._listener.close()
        self._metrics.close()
        self._installation.wake.notify(DRIVERS)  # its runs are free now

    def _woken(self) -> None:
        self._listener.drain()
        self._must_look = True
        self._poke.set()

    def _make_due(self, run: DrivenRun) -> None:
        self._due[run] = None
        self._poke.set()

    def _take_report(self, report: Report) -> None:
        if run := self._by_uid.get(report.run_id):
            hurried = not isinstance(report, Started | InputsStaged | MemberChanged)
            run.tell(report, wake=hurried)
            self._due[run] = None
            if not hurried and self._unhurried is None:
                self._unhurried = self._loop.call_later(_UNHURRIED_SECONDS, self._poke.set)

    def _look_around(self) -> None:
        """Take on new and orphaned runs, and read what users have asked for."""
        self._must_look, self._dispatcher.stale = False, True
        keep_reserve(self._installation.home.reserve)
        for driven in self._runs.values():
            driven.objects.forget_secrets()
        blocked = self._locks.waiting or self._dispatcher.waiting
        with self._database.read() as session:
            unfinished = unfinished_runs(session)
            for row in unfinished:
                if (run := self._runs.get(row.id)) and run.wanted_revision != row.wanted_revision:
                    run.take_wishes(session)
            # A command that was killed leaves its run behind. With no server, whoever waits for it moves it on.
            own = self._only(session) if callable(self._only) else [self._only]
            wanted = {*own, *(runs_in_the_way(session) if self._only and blocked else ())}
        free = [row for row in unfinished if (self._only is None or row.id in wanted) and self._is_free(row)]
        if free:
            with self._database.write() as session:
                free = [row for row in free if claim(session, row, self._name)]
        for row in free:
            with blaming(row.id), self._database.read() as session:
                run = DrivenRun(session, self._installation.cipher, session.get_one(Run, row.id), self._make_due)
            self._runs[run.id] = self._by_uid[run.uid] = run
            self._make_due(run)

    def _is_free(self, row: Unfinished) -> bool:
        if row.id in self._runs:
            return False
        if row.driver is None or (self._only is None and row.driver.startswith(_LEADER)):
            return True  # an earlier leader may live on, but it can write no more
        return not self._installation.wake.is_listening(DRIVERS, row.driver.removeprefix(_LEADER))

    def _step(self, looked: bool) -> None:
        if self._unhurried:
            self._unhurried.cancel()
            self._unhurried = None
        due, self._due, turns = self._due, {}, {}
        for run in due:
            with blaming(run.id):
                turns[run] = run.turn(utc_now())
        if turns or (looked and (self._locks.waiting or self._dispatcher.waiting or self._resources.waiting)):
            afterwards: list[Callable[[], object]] = []
            with self._database.write() as session:
                for run, turn in turns.items():
                    with blaming(run.id):
                        afterwards += self._apply(session, run, turn)
                if looked:
                    self._dispatcher.look_for_objects(session)
                    self._locks.look_again(session)
                    self._resources.look_again(session)
                self._locks.grant(session)
                admitted = self._dispatcher.admit(session)
            for task in admitted:
                with blaming(self._by_uid[task.run_id].id):
                    self._backend.start(task)
            self._tidy(afterwards)
        self._set_alarm("objects", self._dispatcher.next_expiry, self._woken)
        if looked:
            self._set_alarm("reminder", utc_now() + _REMINDER, self._woken)

    def _tidy(self, steps: list[Callable[[], object]]) -> None:
        if self._locks.freed or self._dispatcher.freed:
            self._locks.freed = self._dispatcher.freed = False
            self._installation.wake.notify(DRIVERS, but=self._listener.id)
        for step in steps:
            try:
                step()
            except OSError as error:
                log.warning("A finished task's files stay behind: %s", error)

    def _sweep(self) -> None:
        """Remove the folders that a crash left between a run's last commit and their removal."""
        present = self._backend.run_ids()
        with self._database.read() as session:
            unfinished = set(session.scalars(select(Run.uid).filter_by(finished_at=None)))
        self._tidy([partial(self._backend.discard_run, uid) for uid in present if uid not in unfinished])

    def _apply(self, session: Session, run: DrivenRun, turn: Turn) -> Iterator[Callable[[], object]]:
        """Yields what must wait for the commit: a task's files are its proof of having run until its end is stored."""
        run.store(session, turn.changes)
        yield from self._note_results(session, run, turn)
        for action in turn.actions:
            self._carry_out(session, run, action)
        for transition in turn.changes.transitions:
            task_id = transition.node.task_id if transition.node and transition.step == "ended" else None
            if task_id and self._dispatcher.ended(session, run, task_id):
                yield partial(self._backend.release, run.uid, task_id)
        self._set_alarm(run, turn.wake_at, partial(self._make_due, run))
        if run.state.finished_at and self._runs.pop(run.id, None):
            del self._by_uid[run.uid]
            self._dispatcher.forget(run)
            yield partial(self._backend.discard_run, run.uid)
            always = drops_claims_on_failure(run.engine.spec)
            for folder in run.objects.own_claims.values() if always or run.state.phase is Phase.SUCCEEDED else ():
                yield partial(self._backend.discard_claim, folder)

    def _note_results(self, session: Session, run: DrivenRun, turn: Turn) -> Iterator[Callable[[], object]]:
        record_manifests(session, run.id, turn)
        transitions = turn.changes.transitions
        run_moved = any(each.node is None for each in transitions)
        if run_moved and "workflowMetadata" in run.engine.spec:
            index_labels(session, run.id, run.engine.labels)
        ended = {each.node for each in transitions if each.node and each.step == "ended"}
        # After a retry, the metrics of the tasks that it kept are to be read anew.
        if note_metrics(session, run.id, ended) or (run_moved and run.state.attempt > 1):
            yield self._metrics.wake

    def _carry_out(self, session: Session, run: DrivenRun, action: Action) -> None:
        match action:
            case StartTask() if "resource" in action.pod.template:
                self._resources.start(session, run, action)
            case StopTask() if "resource" in action.pod.template:
                self._resources.stop(run, action.task_id)
            case StartTask():
                self._dispatcher.enqueue(session, run, action)
            case StopTask():
                self._dispatcher.stop(session, run, action)
            case AcquireLocks():
                self._locks.request(session, run, action)
            case ReleaseLocks():
                self._locks.release(session, run, action.holder)
            case LookUpCache():
                outputs = cache.look_up(session, self._storage, run.project_id, action, utc_now())
                run.tell(CacheAnswered(action.node_id, outputs))
            case SaveCache():
                cache.save(session, run.project_id, run.id, action)

    def _set_alarm(self, owner: object, at: datetime | None, ring: Callable[[], None]) -> None:
        if set_before := self._alarms.pop(owner, None):
            set_before.cancel()
        if at:
            self._alarms[owner] = self._loop.call_later(min((at - utc_now()).total_seconds(), _LONGEST_SLEEP), ring)
