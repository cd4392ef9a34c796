"""One attempt of one gang. Each look compares its row with its pods, and chooses the next step.

wait for its turn -> start -> run -> verdict -> halt -> keep the logs -> remove -> end the stand-in
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Literal, NamedTuple

from sqlalchemy.orm import Session

from cubeyard.workflow.gangs import GangError, read_gang
from myapp.clusters.options import ClusterOptions
from myapp.compute.kubernetes.causes.evidence import USUAL_START
from myapp.compute.kubernetes.client import KubeApi
from myapp.compute.kubernetes.gangs.launch import Launch
from myapp.compute.kubernetes.gangs.patterns import Pattern
from myapp.compute.kubernetes.resources import KubeObject
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.state import Phase
from myapp.runs.kubernetes.agenda import Done, Errand
from myapp.runs.kubernetes.errands import Outcome
from myapp.runs.kubernetes.gangs import steps, wording
from myapp.runs.kubernetes.gangs.members import SeenMember, has_pods_left, read_members
from myapp.runs.kubernetes.gangs.models import RunGang
from myapp.runs.kubernetes.gangs.verdicts import REPORTING_LAG, Verdict, cut_short, judge, overruled
from myapp.runs.kubernetes.observing import PodState
from myapp.runs.queueing.gangs import Turn, apply

Step = Literal["start", "inquire", "mark_running", "give_way", "halt", "remove", "end"]

_TIME_TO_MAKE_PODS = timedelta(seconds=3)
_TIME_TO_OBEY = timedelta(minutes=1)
"""Beyond its grace period. A pod on a node that is lost never ends, nor goes."""


class Plan(NamedTuple):
    step: Step
    errand: Errand


@dataclass(frozen=True)
class Setting:
    """What all gangs of a cluster share."""

    api: KubeApi
    options: ClusterOptions
    token_for: Callable[[str], str]
    turn_of: Callable[[Session, str, datetime], Turn | None]
    are_logs_kept: Callable[[int, str], bool]


class Course:
    """What it holds in memory only saves requests. All that a restart needs is in the row."""

    def __init__(self, setting: Setting, run_id: int, node_id: str, stand_in: KubeObject) -> None:
        self._setting, self._run_id, self._node_id, self._stand_in = setting, run_id, node_id, stand_in
        self.uid: str = stand_in["metadata"]["uid"]
        self.members: list[SeenMember] = []
        self.verdict: Verdict | None = None
        self.decided_at: datetime | None = None
        self.wait: Diagnosis | None = None
        """Of the whole gang, or of a member that has no pod."""
        self.is_over = False
        self.pattern: Pattern | None = None
        self._impossible: Diagnosis | None = None
        self._outcomes: dict[Step, Outcome] = {}
        self._halted: set[tuple[str, str]] = set()
        self._failure_seen_at: datetime | None = None
        self._waiting_since: datetime | None = None
        """For earlier members to go, or its own to stop, and then to go. Time without a `watch` does not count."""
        self._fault: Exception | None = None
        self._is_placed = False
        try:
            gang = read_gang(stand_in["metadata"]["annotations"])
            self.pattern = Pattern(stand_in, gang, setting.options.known_accelerators()) if gang else None
        except GangError as error:
            self._impossible = Diagnosis("InvalidGang", error.cause, error.fix)
        if any(each["name"] == "supervisor" for each in stand_in["spec"]["containers"]):
            self._impossible = wording.NO_INIT_CONTAINER

    @property
    def is_steady(self) -> bool:
        """It runs, and only news of a pod or of the Workflow can change that."""
        is_reported = self._is_placed and self._is_done("mark_running")
        return is_reported and not self.verdict and not self._failure_seen_at

    def note(self, step: Step, done: Done) -> None:
        self._outcomes[step], self._fault = done.outcome, done.fault

    def look(self, session: Session, own: PodState, now: datetime, argos_end: str | None) -> Plan | None:
        """`own` is the stand-in's state. `argos_end` is Argo's message, if it has ended the task itself."""
        if self._fault:
            raise self._fault  # here, so that it ends this gang's run and no other
        if (row := session.get(RunGang, self.uid)) is None:
            session.add(row := RunGang(uid=self.uid, run_id=self._run_id))
        self.members = read_members(session, self._run_id, self.uid, self.pattern.gang) if self.pattern else []
        self.wait, plan = None, None
        if row.verdict is None:
            step = self._go_on(session, row, own, now) if argos_end is None else overruled(self.members, argos_end)
            if isinstance(step, Verdict):
                row.verdict, row.decided_at = step.model_dump(mode="json"), now
            else:
                plan = step
        if row.verdict and row.decided_at:
            self.verdict, self.decided_at = Verdict.model_validate(row.verdict), row.decided_at
            plan = self._wind_up(session, row, own, self.verdict, now)
        if plan and plan.step in self._outcomes:
            trouble = self._outcomes[plan.step].trouble
            is_only_slow = trouble and trouble.reason == "NoPod" and now - (row.started_at or now) < USUAL_START
            self.wait = None if is_only_slow else trouble
        session.flush()
        return plan

    def _go_on(self, session: Session, row: RunGang, own: PodState, now: datetime) -> Verdict | Plan | None:
        if self._impossible or self.pattern is None:
            return cut_short(self.members, Phase.ERROR, self._impossible)
        if own.finished_at or self._is_done("give_way"):
            return None  # Argo either makes another stand-in, or ends the task
        if not self._is_placed:
            shapes = [({"spec": self.pattern.spec(batch)}, batch.size) for batch in self.pattern.batches]
            apply(session, self._run_id, self.uid, shapes, now)
            if (turn := self._setting.turn_of(session, self.uid, now)) is None:
                return None
            self._is_placed = turn.step == "placed"
            if turn.step == "never":
                return cut_short(self.members, Phase.ERROR, turn.why)
            if turn.step == "wait":
                self.wait = turn.why
                return self._plan("give_way", steps.give_way, self._stand_in) if row.operator else None
        if row.operator is None:
            if has_pods_left(session, self._run_id, self._node_id) and not self._has_waited_enough(now):
                self.wait = wording.EARLIER_PODS
                return None
            self._waiting_since, row.operator = None, self._setting.options.gang_operator
        launch = self._launch(self.pattern, row.operator)
        if refusal := next(filter(None, (each.verdict for each in self._outcomes.values())), None):
            return cut_short(self.members, Phase.ERROR, refusal)
        if row.started_at is None:
            if not self._is_done("start"):
                return self._judge(now) or Plan("start", partial(steps.start, launch))
            row.started_at = now
        return self._judge(now) or self._follow(launch, now - row.started_at)

    def _judge(self, now: datetime) -> Verdict | None:
        if any(each.has_failed for each in self.members):
            self._failure_seen_at = self._failure_seen_at or now
        return judge(self.members, is_settled=now - (self._failure_seen_at or now) >= REPORTING_LAG)

    def _follow(self, launch: Launch, age: timedelta) -> Plan | None:
        if absent := [each.member.rank for each in self.members if not each.pod]:
            return Plan("inquire", partial(steps.inquire, launch, absent)) if age >= _TIME_TO_MAKE_PODS else None
        if all(each.account.running_at for each in self.members):
            return self._plan("mark_running", steps.mark_running, self._stand_in)
        return None

    def _wind_up(self, session: Session, row: RunGang, own: PodState, verdict: Verdict, now: datetime) -> Plan | None:
        """The stand-in ends last, so that a retry never meets the members of this attempt."""
        is_overdue = self._has_waited_enough(now)
        if self.pattern and row.operator and not row.removed_at:
            if not self._is_done("remove"):
                if not is_overdue and any(each.is_at_work for each in self.members):
                    return self._halt(self.pattern.namespace)
                if not is_overdue and not self._setting.are_logs_kept(self._run_id, self.uid):
                    return None
                return Plan("remove", partial(steps.remove, self._launch(self.pattern, row.operator)))
            row.removed_at, self._waiting_since, is_overdue = now, now, False
        if row.removed_at and not is_overdue and has_pods_left(session, self._run_id, self._node_id):
            return None
        self.is_over = own.finished_at is not None and (not own.deleted or self._is_done("end"))
        culprit = self.members[verdict.culprit] if verdict.culprit is not None else None
        code = 0 if verdict.phase is Phase.SUCCEEDED else (culprit and culprit.account.exit_code) or None
        return None if self.is_over else self._plan("end", steps.end, self._stand_in, verdict, code, now)

    def _has_waited_enough(self, now: datetime) -> bool:
        grace = timedelta(seconds=self._stand_in["spec"].get("terminationGracePeriodSeconds", 30))
        self._waiting_since = self._waiting_since or now
        return now - self._waiting_since >= grace + _TIME_TO_OBEY

    def _halt(self, namespace: str) -> Plan | None:
        """One whose command has ended is left to save its outputs."""
        running = [each for each in self.members if each.is_at_work and each.account.exit_code is None]
        pods = {(each.pod or "", each.uid) for each in running} - self._halted
        return Plan("halt", partial(self._halt_pods, namespace, pods)) if pods else None

    def _halt_pods(self, namespace: str, pods: set[tuple[str, str]]) -> Outcome:
        outcome = steps.halt(self._setting.api, namespace, pods)
        self._halted = self._halted | pods
        return outcome

    def _launch(self, pattern: Pattern, operator: str) -> Launch:
        return Launch(self._setting.api, pattern, operator, self._setting.token_for(self.uid))

    def _plan(self, step: Step, errand: Callable[..., Outcome], *arguments: object) -> Plan | None:
        return None if self._is_done(step) else Plan(step, partial(errand, self._setting.api, *arguments))

    def _is_done(self, step: Step) -> bool:
        return self._outcomes.get(step) == Outcome()
