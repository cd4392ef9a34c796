"""Decides which waiting runs get room now, and in what order the others wait. It is pure."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from myapp.runs.queueing.amounts import Load
from myapp.runs.queueing.demand import Ask


@dataclass(frozen=True)
class Share:
    weight: int = 1
    quota: Load = field(default_factory=dict)


@dataclass(frozen=True)
class Pool:
    """A resource group."""

    quota: Load
    shares: Mapping[int, Share]
    """By project."""
    held: Mapping[int, Load] = field(default_factory=dict)
    served: Sequence[int] = ()
    """Projects, ending with the one that was admitted last."""
    capacity: Load | None = None
    """Of its nodes together, if that is known. It only steers runs that have a choice."""
    lasting: Mapping[int, Load] = field(default_factory=dict)
    """The part of `held` that nothing but a person or idleness will free."""


class Option(NamedTuple):
    pool: int
    asks: Sequence[Ask]
    """The largest first."""


class Request(NamedTuple):
    id: int
    project: int
    options: Sequence[Option]
    """In the order of preference. There is at least one."""
    precedence: int = 0
    """Counts against all projects."""
    priority: int = 0
    """Counts within its own."""
    overdue: bool = False


class Shortage(NamedTuple):
    pool: int
    resources: tuple[str, ...]
    limit: str
    """What is short: `group`'s quota, `project`'s quota, or `nodes`."""
    is_lasting: bool = False
    """It would be short even if every run ended."""


class Decision(NamedTuple):
    request: Request
    pool: int
    """Where it is admitted, or where it stands in line."""
    ask: Ask | None
    """None if it waits."""
    shortages: Sequence[Shortage]
    """Why not each of the other pools that were tried."""
    crowded: bool = False
    """It is admitted although the nodes of no pool had room."""


def schedule(pools: Mapping[int, Pool], requests: Iterable[Request]) -> list[Decision]:
    """Takes the requests oldest first, and gives a decision on each, in the order of their turns.

    A run that must wait keeps what it asks for from those behind it. So a run passes only those that it cannot delay.
    The exception is one that waits for lasting holders, which could keep the whole pool empty for days.
    """
    ledgers = {number: _Ledger(pool) for number, pool in pools.items()}
    decisions: list[Decision] = []
    lines: dict[int, deque[tuple[int, Request]]] = defaultdict(deque)
    for age, request in sorted(enumerate(requests), key=lambda each: (-each[1].precedence, -each[1].priority)):
        if request.overdue:
            decisions.append(_decide(request, ledgers))
        else:
            lines[request.project].append((age, request))

    def turn(project: int) -> tuple[int, float, int, int, int]:
        age, head = lines[project][0]
        ledger = ledgers[head.options[0].pool]
        return -head.precedence, ledger.share_of(project), ledger.served.get(project, -1), age, project

    turns = sorted(map(turn, lines))
    while turns:
        project = heapq.heappop(turns)[-1]
        decisions.append(_decide(lines[project].popleft()[1], ledgers))
        if lines[project]:
            heapq.heappush(turns, turn(project))
    return decisions


def _decide(request: Request, ledgers: Mapping[int, "_Ledger"]) -> Decision:
    project, shortages = request.project, []
    crowded: tuple[int, Ask] | None = None
    for pool, asks in request.options:
        ledger = ledgers[pool]
        if shortage := ledger.shortage(pool, project, asks[-1].load):
            shortages.append(shortage)
            continue
        ask = next(each for each in asks if not ledger.shortage(pool, project, each.load))
        if len(request.options) > 1 and (busy := ledger.beyond_nodes(ask.load)):
            shortages.append(Shortage(pool, busy, "nodes"))
            crowded = crowded or (pool, ask)
            continue
        ledger.admit(project, ask.load)
        return Decision(request, pool, ask, shortages)
    if crowded:
        ledgers[crowded[0]].admit(project, crowded[1].load)
        return Decision(request, *crowded, [each for each in shortages if each.pool != crowded[0]], crowded=True)
    pool, asks = request.options[0]
    if not shortages[0].is_lasting:
        # While its own project's quota holds it back, room in the group would be kept for nothing.
        ledgers[pool].reserve(project, asks[-1].load, in_group=shortages[0].limit == "group")
    return Decision(request, pool, None, shortages)


class _Ledger:
    """What is held of a pool, or kept for runs that wait."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._by_project: dict[int, Counter[str]] = defaultdict(Counter)
        self._taken: Counter[str] = Counter()
        self._held: Counter[str] = Counter()
        for project, load in pool.held.items():
            for counter in (self._by_project[project], self._taken, self._held):
                counter.update(load)
        self._lasting: Counter[str] = sum(map(Counter, pool.lasting.values()), Counter())
        self.served = {project: turn for turn, project in enumerate(pool.served)}
        self._turn = len(pool.served)

    def share_of(self, project: int) -> float:
        """The largest part that the project has of any of the quota's resources, for its weight."""
        own = self._by_project[project]
        dominant = max((own[name] / limit for name, limit in self._pool.quota.items() if limit), default=0)
        return dominant / self._pool.shares[project].weight

    def shortage(self, pool: int, project: int, load: Load) -> Shortage | None:
        if self._lasting:
            if short := _beyond(self._pool.shares[project].quota, Counter(self._pool.lasting.get(project)), load):
                return Shortage(pool, short, "project", is_lasting=True)
            if short := _beyond(self._pool.quota, self._lasting, load):
                return Shortage(pool, short, "group", is_lasting=True)
        if short := _beyond(self._pool.shares[project].quota, self._by_project[project], load):
            return Shortage(pool, short, "project")
        return Shortage(pool, short, "group") if (short := _beyond(self._pool.quota, self._taken, load)) else None

    def beyond_nodes(self, load: Load) -> tuple[str, ...]:
        return _beyond(self._pool.capacity or {}, self._held, load)

    def admit(self, project: int, load: Load) -> None:
        self._held.update(load)
        self.reserve(project, load, in_group=True)

    def reserve(self, project: int, load: Load, *, in_group: bool) -> None:
        self._by_project[project].update(load)
        if in_group:
            self._taken.update(load)
        self.served[project] = self._turn = self._turn + 1


def _beyond(limits: Load, taken: Counter[str], load: Load) -> tuple[str, ...]:
    return tuple([name for name, limit in limits.items() if load.get(name) and taken[name] + load[name] > limit])
