"""Holds each task back until its Secrets exist and the machine has room, and says which of them it waits for."""

from bisect import insort
from collections import Counter, OrderedDict, deque
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from myapp.compute.capacity import GPU, Amounts, Machine, amounts_for, describe
from myapp.compute.local.support import check_pod_patch
from myapp.compute.tasks import Task, TaskBackend
from myapp.database import utc_now
from myapp.engine.actions import Pod, StartTask, StopTask
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.engine.events import Ended, Granted, Held, Warned
from myapp.engine.gangs import gang_of
from myapp.engine.values import in_words
from myapp.runs.driving.driven import DrivenRun
from myapp.runs.driving.grants import Ledger, granted_gpus, revoke
from myapp.runs.driving.objects import Mounted
from myapp.settings import Settings

_Key = tuple[DrivenRun, str]
_GPUS_HELD_BY_DAEMONS = Diagnosis(
    "NeverFits",
    "the GPUs that it asks for are held by daemons, which end only after it",
    "Give the daemons fewer GPUs, or let fewer of these runs go at once.",
)


@dataclass(eq=False)
class _Waiting:
    run: DrivenRun
    task_id: str
    pod: Pod
    since: datetime
    mounted: Mounted = field(default_factory=Mounted)
    amounts: Amounts = field(default_factory=dict)
    held: bool = False
    is_gang: bool = False


@dataclass(eq=False)
class _Queue:
    """The tasks of one run that ask for the same kinds of resource, in their order."""

    run: DrivenRun
    tasks: OrderedDict[str, _Waiting] = field(default_factory=OrderedDict)
    unexplained: list[_Waiting] = field(default_factory=list)

    @property
    def head(self) -> _Waiting:
        return next(iter(self.tasks.values()))


class Dispatcher:
    def __init__(self, backend: TaskBackend, settings: Settings) -> None:
        self._backend = backend
        self._machine = Machine(settings.local_cpus, settings.local_memory, settings.local_gpus)
        self._max_tasks = settings.local_max_tasks
        self._in_images = settings.local_containers != "off"
        self._grace = timedelta(seconds=settings.missing_object_grace_seconds)
        self._incomplete: dict[_Key, _Waiting] = {}
        self._queues: dict[tuple[DrivenRun, frozenset[str]], _Queue] = {}
        self._queued: dict[_Key, frozenset[str]] = {}
        self._active: dict[_Key, bool] = {}
        """The tasks that the backend has, and whether each holds a grant."""
        self._active_per_run: Counter[DrivenRun] = Counter()
        self._gangs: dict[DrivenRun, set[str]] = {}
        """Those of the active tasks that are gangs."""
        self._crowded: set[DrivenRun] = set()
        self.stale = False
        """Whether `admit` might decide otherwise than it last did."""
        self.freed = False
        """Whether a grant was revoked, which other drivers may wait for."""

    @property
    def waiting(self) -> bool:
        return bool(self._queues or self._incomplete)

    @property
    def next_expiry(self) -> datetime | None:
        return next((waiting.since + self._grace for waiting in self._incomplete.values()), None)

    def enqueue(self, session: Session, run: DrivenRun, action: StartTask) -> None:
        if self._adopt(session, run, action):
            return
        waiting = _Waiting(run, action.task_id, action.pod, utc_now())
        try:
            for problem in (
                check_pod_patch(dict(action.pod.patch), in_images=self._in_images) if action.pod.patch else ()
            ):
                if problem.severity == "error":
                    raise SetupError("Unsupported", problem.message.rstrip("."), problem.fix)
                run.tell(Warned(run.uid, action.task_id, waiting.since, f"{problem.message} {problem.fix}".strip()))
            waiting.amounts = amounts_for(action.pod.template, self._machine)
            waiting.is_gang = gang_of(action.pod.template) is not None
        except SetupError as error:
            _refuse(waiting, error.diagnosis)
        else:
            self._queue_if_complete(session, waiting)

    def stop(self, session: Session, run: DrivenRun, action: StopTask) -> None:
        key = (run, action.task_id)
        if key in self._active or self._adopt(session, run, action):
            self._backend.stop(run.uid, action.task_id)
            return
        self._incomplete.pop(key, None)
        if key in self._queued:
            self._dequeue(key)
            self.stale = True
        run.tell(Ended(run.uid, action.task_id, utc_now(), "Failed"))

    def ended(self, session: Session, run: DrivenRun, task_id: str) -> bool:
        """Free what the task held. False if the backend never had it."""
        granted = self._active.pop((run, task_id), None)
        if granted is None:
            return False
        self._active_per_run[run] -= 1
        self._gangs.get(run, set()).discard(task_id)
        self.stale = True
        if granted:
            self._revoke(session, run, task_id)
        return True

    def forget(self, run: DrivenRun) -> None:
        self._active_per_run.pop(run, None)
        self._gangs.pop(run, None)
        self._crowded.discard(run)

    def look_for_objects(self, session: Session) -> None:
        for waiting in list(self._incomplete.values()):
            self._queue_if_complete(session, waiting)

    def admit(self, session: Session) -> list[Task]:
        """The tasks to start once this transaction has committed.

        Runs take turns, by priority and then by how few tasks they have going. A task that does not fit keeps what it
        lacks from those behind it, so that small ones cannot starve it. A gang also keeps its share of all the rest.
        """
        if not self.stale:
            return []
        self.stale = False
        turns = deque(sorted((each for each in self._queues.values() if not each.run.state.paused), key=self._rank))
        ledger: Ledger | None = None
        reserved: set[str] = set()
        kept: Counter[str] = Counter()
        admitted = []
        while turns and len(self._active) < self._max_tasks:
            queue = turns.popleft()
            run, head = queue.run, queue.head
            if head.amounts:
                ledger = ledger or Ledger(session, run.cluster_id, self._machine)
                if self._must_wait(queue, ledger, reserved, kept):
                    continue
            if ledger and GPU in ledger.lacking(head.amounts):
                self._dequeue((run, head.task_id))
                _refuse(head, _GPUS_HELD_BY_DAEMONS)
            else:
                admitted.append(self._activate(head, ledger))
            if queue.tasks:
                insort(turns, queue, key=self._rank)
        for queue in turns:
            self._explain_crowd(queue)
        return admitted

    def _must_wait(self, queue: _Queue, ledger: Ledger, reserved: set[str], kept: Counter[str]) -> bool:
        """Rather than wait for daemons that wait for it, a task gets CPU and memory beyond the machine's."""
        run_id, amounts = queue.run.id, queue.head.amounts
        # A daemon keeps its share until its run is through, so that run must not wait behind others.
        has_daemons = run_id in ledger.runs_with_daemons
        behind = [] if has_daemons else [*reserved.intersection(amounts)] or ledger.kept_for_others(amounts, kept)
        for_long = ledger.lacking_for_long(amounts)
        lacking = for_long or behind or ledger.lacking(amounts)
        if not lacking or ledger.is_deadlock(run_id, lacking):
            return False
        if not for_long:  # or it would keep the others waiting for as long as a notebook is open
            reserved.update(lacking)
            kept.update(amounts if queue.head.is_gang else {})
        if queue.unexplained:
            self._explain_lack(queue, lacking[0], ledger)
        return True

    def _rank(self, queue: _Queue) -> tuple[int, int, datetime]:
        """A gang needs much room at once, which it would never get if it yielded to each run with fewer tasks."""
        run, head = queue.run, queue.head
        return -run.priority, len(self._gangs.get(run, ())) if head.is_gang else self._active_per_run[run], head.since

    def _adopt(self, session: Session, run: DrivenRun, action: StartTask | StopTask) -> bool:
        """Take over a task that an earlier driver started. If that driver only got as far as the grant, undo it."""
        if action.task_id not in run.begun:
            return False
        run.begun.remove(action.task_id)
        gpus = granted_gpus(session, run.id, action.task_id)
        mounted = run.objects.for_pod(session, action.pod)
        if self._backend.adopt(_task(run, action.task_id, action.pod, mounted, gpus or ())):
            self._count_as_active(run, action.task_id, action.pod, has_grant=gpus is not None)
            return True
        if gpus is not None:
            self._revoke(session, run, action.task_id)
        return False

    def _count_as_active(self, run: DrivenRun, task_id: str, pod: Pod, *, has_grant: bool) -> None:
        self._active[run, task_id] = has_grant
        self._active_per_run[run] += 1
        if gang_of(pod.template):
            self._gangs.setdefault(run, set()).add(task_id)

    def _revoke(self, session: Session, run: DrivenRun, task_id: str) -> None:
        revoke(session, run.id, task_id)
        self.stale = self.freed = True

    def _queue_if_complete(self, session: Session, waiting: _Waiting) -> None:
        run, key = waiting.run, (waiting.run, waiting.task_id)
        waiting.mounted = run.objects.for_pod(session, waiting.pod)
        if (missing := waiting.mounted.missing) and utc_now() < waiting.since + self._grace:
            self._incomplete[key] = waiting
            _hold(waiting, replace(missing, next_step=f"{missing.next_step} It waits for {in_words(self._grace)}."))
            return
        self._incomplete.pop(key, None)
        if missing:
            _refuse(waiting, missing)
            return
        kinds = self._queued[key] = frozenset(waiting.amounts)
        queue = self._queues.setdefault((run, kinds), _Queue(run))
        queue.tasks[waiting.task_id] = waiting
        self.stale = True
        if kinds:
            queue.unexplained.append(waiting)

    def _dequeue(self, key: _Key) -> None:
        place = (key[0], self._queued.pop(key))
        del self._queues[place].tasks[key[1]]
        if not self._queues[place].tasks:
            del self._queues[place]

    def _activate(self, waiting: _Waiting, ledger: Ledger | None) -> Task:
        run, task_id, daemon = waiting.run, waiting.task_id, waiting.pod.template.get("daemon", False)
        gpus = ledger.grant(run.id, task_id, waiting.amounts, daemon=daemon) if ledger and waiting.amounts else ()
        self._dequeue((run, task_id))
        self._count_as_active(run, task_id, waiting.pod, has_grant=bool(waiting.amounts))
        if waiting.amounts or waiting.held:
            run.tell(Granted(run.uid, task_id, utc_now(), describe(waiting.amounts) or "what it waited for"))
        return _task(run, task_id, waiting.pod, waiting.mounted, gpus)

    def _explain_lack(self, queue: _Queue, resource: str, ledger: Ledger) -> None:
        for waiting in queue.unexplained:
            if waiting.task_id in queue.tasks:
                _hold(waiting, ledger.why_lacking(resource, waiting.amounts))
        queue.unexplained.clear()

    def _explain_crowd(self, queue: _Queue) -> None:
        """Once a run, not once for each of a wide loop's items."""
        if queue.run not in self._crowded:
            self._crowded.add(queue.run)
            cause = f"this machine runs {self._max_tasks} tasks at a time, and the others follow as those end"
            _hold(queue.head, Diagnosis("TooManyTasks", cause, "CUBEYARD_LOCAL_MAX_TASKS sets that number."))


def _hold(waiting: _Waiting, diagnosis: Diagnosis) -> None:
    waiting.held = True
    waiting.run.tell(Held(waiting.run.uid, waiting.task_id, utc_now(), diagnosis))


def _refuse(waiting: _Waiting, diagnosis: Diagnosis) -> None:
    waiting.run.tell(Ended(waiting.run.uid, waiting.task_id, utc_now(), "Error", diagnosis.cause, None, diagnosis))


def _task(run: DrivenRun, task_id: str, pod: Pod, mounted: Mounted, gpus: tuple[int, ...]) -> Task:
    return Task(
        id=task_id,
        run_id=run.uid,
        project_id=run.project_id,
        pod_name=pod.name,
        template=pod.template,
        volumes=pod.volumes,
        artifact_folder=run.artifact_folder,
        keep_result=pod.keep_result,
        archive_logs=pod.archive_logs,
        namespace=run.namespace,
        labels={"workflows.argoproj.io/workflow": run.name, **pod.labels},
        annotations=pod.annotations,
        config_maps=mounted.config_maps,
        secrets=mounted.secrets,
        claims=mounted.claims,
        environment={"CUBEYARD_RUN_ID": run.uid, "CUBEYARD_TRACE_ID": run.trace_id, "ARGO_WORKFLOW_NAME": run.name},
        workspaces=mounted.workspaces,
        secret_environment=mounted.secret_environment,
        masked=mounted.masked,
        gpus=gpus,
        grace_seconds=pod.grace_seconds,
    )
