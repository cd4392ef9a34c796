"""All the gangs of one cluster. Its methods are for the watcher's thread, which they never keep waiting."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple, cast

from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.clusters.options import options_of
from myapp.compute.kubernetes.client import KubeApi
from myapp.compute.kubernetes.gangs.marks import gang_token
from myapp.home import Installation
from myapp.runs.kubernetes.agenda import Agenda, Done
from myapp.runs.kubernetes.gangs.course import Course, Setting, Step
from myapp.runs.kubernetes.gangs.showing import as_one_task
from myapp.runs.kubernetes.logs import LogArchiver
from myapp.runs.kubernetes.observing import PodState
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.queueing.gangs import Turn, decide_turns

_LOOK_EVERY = timedelta(seconds=1)


class _Key(NamedTuple):
    run_id: int
    stand_in_uid: str


class Conductor:
    def __init__(
        self,
        installation: Installation,
        api: KubeApi,
        cluster: Cluster,
        logs: LogArchiver,
        remind: Callable[[int], None],
    ) -> None:
        self._cluster, self._remind = cluster, remind
        self._setting = Setting(
            api,
            options_of(cluster),
            partial(gang_token, installation.cipher.sign),
            self._turn_of,
            lambda run_id, uid: logs.archived(run_id, uid) is not None,
        )
        self._agenda = Agenda(cluster.name, self._report)
        self._done: SimpleQueue[Done] = SimpleQueue()
        self._courses: dict[int, dict[str, Course]] = {}
        self._steps: dict[_Key, Step] = {}
        """What each gang's errand is. It has one at a time, so no removal overtakes its start."""
        self._turns: Mapping[str, Turn] = {}
        self._turns_at: datetime | None = None

    def follow(
        self, session: Session, run_id: int, pods: Mapping[str, PodState], ended: Mapping[str, str], now: datetime
    ) -> dict[str, PodState]:
        """The state of each gang, by its node. `ended` has Argo's message for each node that it has ended."""
        self._note_errands()
        known, states = self._courses.get(run_id, {}), {}
        courses: dict[str, Course] = {}
        for node_id, own in pods.items():
            if own.is_stand_in:
                course = courses[own.uid] = known.get(own.uid) or Course(
                    self._setting, run_id, node_id, session.get_one(RunPod, own.uid).manifest
                )
                key, plan = _Key(run_id, own.uid), course.look(session, own, now, ended.get(node_id))
                if not self._agenda.is_under_way(key):
                    self._agenda.plan(key, plan.errand if plan else None)
                    self._steps |= {key: plan.step} if plan else {}
                states[node_id] = as_one_task(course, own)
        self.forget(run_id, but=courses)
        self._courses |= {run_id: courses} if courses else {}
        return states

    def next_look(self, run_id: int, now: datetime) -> datetime | None:
        courses = self._courses.get(run_id, {}).values()
        return None if all(each.is_steady or each.is_over for each in courses) else now + _LOOK_EVERY

    def act(self) -> datetime | None:
        """After a commit, so that nothing is done that a restart would not know of. Returns when to call it again."""
        self._note_errands()
        return self._agenda.start_due()

    def forget(self, run_id: int, but: Collection[str] = ()) -> None:
        for uid in self._courses.pop(run_id, {}).keys() - but:
            self._agenda.plan(key := _Key(run_id, uid), None)
            self._steps.pop(key, None)

    def _turn_of(self, session: Session, uid: str, now: datetime) -> Turn | None:
        if uid not in self._turns or self._turns_at is None or now - self._turns_at >= _LOOK_EVERY:
            self._turns, self._turns_at = decide_turns(session, self._cluster, now), now
        return self._turns.get(uid)

    def _report(self, done: Done) -> None:
        self._done.put(done)
        self._remind(cast(_Key, done.key).run_id)

    def _note_errands(self) -> None:
        while not self._done.empty():
            done = self._done.get()
            key = cast(_Key, done.key)
            self._agenda.note(done)
            trouble = done.outcome.trouble
            if (course := self._courses.get(key.run_id, {}).get(key.stand_in_uid)) is None:
                self._agenda.plan(key, None)
            elif not trouble or trouble.reason != "ClusterUnavailable" or self._agenda.keeps_failing(key):
                course.note(self._steps[key], done)  # one lost request is routine, and is just repeated
