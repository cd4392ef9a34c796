"""Reads the queue and works out what is to change. It writes nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from myapp.engine.diagnosis import Diagnosis
from myapp.runs.models import Run
from myapp.runs.queueing import wording
from myapp.runs.queueing.choosing import Choice, choose
from myapp.runs.queueing.demand import Ask, read_demand
from myapp.runs.queueing.groups import Group, load_groups
from myapp.runs.queueing.models import QueueLine, Reservation, RunPlacement
from myapp.runs.queueing.parking import Activity, activity_of, idle_runs
from myapp.runs.queueing.reservations import WAITING, Verdict
from myapp.runs.queueing.scheduling import Decision, Option, Pool, Request, schedule
from myapp.runs.queueing.terms import terms_for
from myapp.runs.queueing.usage import held_loads, reserved_loads, total_of
from myapp.runs.timeline import waiting_sentence

PATIENCE = timedelta(minutes=15)
"""So long after a run first stood at the head of a queue, nothing passes it any more."""
FIRST_LOOK = timedelta(seconds=15)
"""Longer than it takes to find that a cluster cannot be reached."""


class Waiter(NamedTuple):
    id: int
    project_id: int
    priority: int
    suspended: bool
    shutdown_at: datetime | None
    created_at: datetime
    cause: str | None
    candidates: list[int]
    demand: str | None
    precedence: int
    queued_at: datetime
    first_in_line_at: datetime | None
    parked_at: datetime | None
    group_id: int | None
    terms: dict[str, Any] | None

    @property
    def stopped(self) -> bool:
        """A Workflow that is submitted with a `shutdown` is Argo's to end, with its exit handlers."""
        return self.shutdown_at not in (None, self.created_at)


class Admission(NamedTuple):
    waiter: Waiter
    group: Group
    ask: Ask
    why_here: str | None


@dataclass
class Plan:
    admissions: list[Admission] = field(default_factory=list)
    stopped: list[int] = field(default_factory=list)
    refusals: dict[int, Diagnosis] = field(default_factory=dict)
    waits: dict[int, Diagnosis] = field(default_factory=dict)
    """Only those that are news."""
    places: dict[int, str] = field(default_factory=dict)
    """Of those among `waits` that stand in a line, in words."""
    heads: list[int] = field(default_factory=list)
    """First in a line for the first time."""
    parked: list[int] = field(default_factory=list)
    unparked: list[int] = field(default_factory=list)
    returning: dict[int, Diagnosis] = field(default_factory=dict)
    """Parked runs that were resumed and have just joined a line."""
    lines: dict[int, list[int]] = field(default_factory=dict)
    """Only those that changed."""
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    """On reservations, where they are news."""

    def __bool__(self) -> bool:
        return any(vars(self).values())


_COLUMNS = [getattr(RunPlacement if hasattr(RunPlacement, name) else Run, name) for name in Waiter._fields]
_WAITERS = (
    select(*_COLUMNS)
    .join_from(Run, RunPlacement)
    .where(Run.finished_at.is_(None), or_(RunPlacement.admitted_at.is_(None), RunPlacement.parked_at.is_not(None)))
    .order_by(RunPlacement.queued_at, Run.id)
)


def plan_pass(session: Session, now: datetime) -> Plan:
    waiters = {row.id: Waiter(*row) for row in session.execute(_WAITERS)}
    stored = {line.group_id: line for line in session.scalars(select(QueueLine))}
    plan, lines = Plan(), {}
    reservations = {-row.id: row for row in session.scalars(WAITING)}  # negated, to differ from the ids of runs
    if waiters or reservations:
        wanted = {number for each in waiters.values() for number in each.candidates}
        groups = load_groups(session, wanted | {row.group_id or 0 for row in reservations.values()})
        lines = _Pass(session, groups, plan, now).run(waiters, reservations, stored)
    for number in lines.keys() | stored.keys():
        if (line := lines.get(number, [])) != (stored[number].run_ids if number in stored else []):
            plan.lines[number] = line
    return plan


class _Pass:
    def __init__(self, session: Session, groups: Mapping[int, Group], plan: Plan, now: datetime) -> None:
        self._session, self._groups, self._plan, self._now = session, groups, plan, now
        # Thousands of waiting runs are mostly of a few kinds, and each kind is judged and worded once.
        self._choices: dict[object, Choice] = {}
        self._reasons: dict[object, tuple[Diagnosis, str]] = {}
        self._awaited: set[int] = set()
        """The groups in which a reservation waits."""

    def run(
        self, waiters: Mapping[int, Waiter], reservations: Mapping[int, Reservation], stored: Mapping[int, QueueLine]
    ) -> dict[int, list[int]]:
        choices = {number: choice for number, each in waiters.items() if (choice := self._choice(each))}
        # A person waits for a reservation, so it goes before its project's runs of the same priority.
        requests = [request for row in reservations.values() if (request := self._reservation_request(row))]
        requests += [self._request(waiters[number], choice.options) for number, choice in choices.items()]
        lines: dict[int, list[int]] = defaultdict(list)
        contested = set()
        for decision in schedule(self._pools(stored), requests):
            if reservation := reservations.get(decision.request.id):
                self._decide_reservation(reservation, decision)
                continue
            waiter, choice = waiters[decision.request.id], choices[decision.request.id]
            if decision.ask:
                self._admit(waiter, choice, decision, decision.ask)
                continue
            if not waiter.parked_at:
                self._explain(waiter, choice, decision)
            elif decision.pool not in stored or waiter.id not in stored[decision.pool].run_ids:
                self._plan.returning[waiter.id] = wording.why_waiting(decision, self._groups, {})
            lines[decision.pool].append(waiter.id)
            if waiter.id in self._plan.waits:
                group = self._groups[decision.pool].row.name
                self._plan.places[waiter.id] = f"It is number {len(lines[decision.pool])} in the queue of `{group}`."
            if decision.shortages[0].limit == "group" and decision.pool not in contested:
                contested.add(decision.pool)
                self._plan.heads += [] if waiter.first_in_line_at else [waiter.id]
        wanted = self._awaited | {each.pool for line in lines.values() for n in line for each in choices[n].options}
        if wanted:
            self._plan.parked = idle_runs(self._session, wanted, self._now)
        return lines

    def _choice(self, waiter: Waiter) -> Choice | None:
        """None for a run that takes no turn."""
        if waiter.parked_at:
            return self._return(waiter)
        if waiter.stopped:
            self._plan.stopped.append(waiter.id)
            return None
        patient = self._now - waiter.queued_at < FIRST_LOOK
        key = (waiter.demand, waiter.project_id, patient, *waiter.candidates)
        if (choice := self._choices.get(key)) is None:
            demand = read_demand(waiter.demand)
            choice = self._choices[key] = choose(
                self._groups, waiter.candidates, waiter.project_id, demand, patient=patient
            )
        if choice.refusal:
            self._plan.refusals[waiter.id] = choice.refusal
        elif why := choice.wait or self._pause(waiter, choice):
            if waiting_sentence("The run", why) != waiter.cause:
                self._plan.waits[waiter.id] = why
        else:
            return choice
        return None

    def _pause(self, waiter: Waiter, choice: Choice) -> Diagnosis | None:
        limited = (self._groups[pool].limits_for(waiter.project_id) for pool, _ in choice.options)
        return wording.SUSPENDED if waiter.suspended and any(limited) else None

    def _return(self, waiter: Waiter) -> Choice | None:
        run, placement = self._session.get_one(Run, waiter.id), self._session.get_one(RunPlacement, waiter.id)
        activity, group = activity_of(self._session, run, placement), self._groups.get(waiter.group_id or 0)
        if activity is Activity.IDLE:
            return None
        if activity is Activity.BUSY or not (group and waiter.terms and waiter.project_id in group.shares):
            self._plan.unparked.append(waiter.id)
            return None
        # Its cap cannot be lowered any more, so under a quota that has shrunk it waits for all of it.
        limits = group.limits_for(waiter.project_id)
        load = {name: min(amount, limits.get(name, amount)) for name, amount in waiter.terms["load"].items()}
        return Choice([Option(group.row.id, [Ask(load)])])

    def _request(self, waiter: Waiter, options: Sequence[Option]) -> Request:
        overdue = waiter.first_in_line_at is not None and self._now - waiter.first_in_line_at >= PATIENCE
        return Request(waiter.id, waiter.project_id, options, waiter.precedence, waiter.priority, overdue)

    def _reservation_request(self, row: Reservation) -> Request | None:
        choice = choose(self._groups, [row.group_id or 0], row.project_id, read_demand(row.demand), patient=False)
        if (why := choice.refusal or choice.wait) is None:
            return Request(-row.id, row.project_id, choice.options, overdue=self._now - row.queued_at >= PATIENCE)
        if choice.refusal or why.cause != row.cause:
            self._plan.verdicts[row.id] = Verdict(why, is_refusal=bool(choice.refusal))
        return None

    def _decide_reservation(self, row: Reservation, decision: Decision) -> None:
        group = self._groups[decision.pool]
        if decision.ask:
            obtained = Diagnosis("Granted", wording.obtained(decision.ask, group, row.project_id), "")
            self._plan.verdicts[row.id] = Verdict(obtained, terms_for(decision.ask, {}, group.row))
            return
        self._awaited.add(decision.pool)
        if (why := wording.why_waiting(decision, self._groups, {})).cause != row.cause:
            self._plan.verdicts[row.id] = Verdict(why)

    def _pools(self, stored: Mapping[int, QueueLine]) -> dict[int, Pool]:
        held: dict[int, dict[int, Mapping[str, int]]] = defaultdict(dict)
        lasting: dict[int, dict[int, Mapping[str, int]]] = defaultdict(dict)
        of_runs, reserved = held_loads(self._session), reserved_loads(self._session)
        for number, project_id in {*of_runs, *reserved}:
            lasting[number][project_id] = total_of(reserved[number, project_id])
            held[number][project_id] = total_of([*of_runs[number, project_id], *reserved[number, project_id]])
        return {
            number: Pool(
                group.quota,
                group.shares,
                held[number],
                stored[number].served if number in stored else (),
                group.capacity,
                lasting[number],
            )
            for number, group in self._groups.items()
        }

    def _admit(self, waiter: Waiter, choice: Choice, decision: Decision, ask: Ask) -> None:
        if waiter.parked_at:
            self._plan.unparked.append(waiter.id)
            return
        why = None
        if len(waiter.candidates) > 1:
            if self._groups[decision.pool].misfit(read_demand(waiter.demand)):
                decision = decision._replace(crowded=True)
            why = wording.why_here(decision, self._groups, waiter.candidates, choice.passed_over)
        self._plan.admissions.append(Admission(waiter, self._groups[decision.pool], ask, why))

    def _explain(self, waiter: Waiter, choice: Choice, decision: Decision) -> None:
        key = (id(choice), *decision.shortages)
        if key not in self._reasons:
            why = wording.why_waiting(decision, self._groups, choice.passed_over)
            self._reasons[key] = why, waiting_sentence("The run", why)
        why, sentence = self._reasons[key]
        if sentence != waiter.cause:
            self._plan.waits[waiter.id] = why
