"""What a run may use at one time, and how much of a quota that makes it ask for."""

import json
from bisect import bisect_left
from collections.abc import Container, Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

from myapp.compute.capacity import CPU
from myapp.runs.queueing.amounts import PODS, Load, rounded_up
from myapp.runs.queueing.profiles import MANY, Profile, Stage, peak

ANY_RESOURCE = "*"
NOMINAL_CPU = 100
"""What a task that requests no CPU counts as, which is also what Kubernetes' scheduler takes it for."""
OPEN_LOOP_PODS = 32
"""How wide a loop of unknown size may grow under a quota, all of which it would otherwise hold for a few items."""


@dataclass(frozen=True, eq=False)
class Demand:
    """The fields are stored data."""

    profile: Profile = field(default_factory=dict)
    fewest_pods: int = 1
    """It cannot go on with fewer at a time: its daemons, and one task beside them."""
    known_width: int = 1
    """The most tasks that one loop of known size starts together."""
    largest: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    """By resource, the task that asks for most, and that amount."""
    unsure: tuple[str, ...] = ()
    """The resources whose amounts are only known once it runs."""
    bare_fractions: tuple[str, ...] = ()
    """The devices of which a task asks for a part without naming its memory."""
    models: tuple[tuple[str, str], ...] = ()
    """Each device and model that a task asks for."""
    timed_waits: bool = False
    """A suspend step of it may go on by itself."""
    gangs: tuple[tuple[str, tuple[tuple[Load, int], ...]], ...] = ()
    """Each one's name, and what each kind of its members asks for, with their number. `profile` has it as one task."""
    in_whole_devices: Profile = field(default_factory=dict)
    """In place of `profile` where a part of a device takes all of it, if members of a gang ask for parts."""
    bad_gang: tuple[str, ...] = ()
    """The cause and the next step, if the parameters make a gang that cannot be."""

    def dump(self) -> str:
        return json.dumps({"format": 1, **asdict(self)}, separators=(",", ":"), sort_keys=True)

    def unsure_among(self, limits: Load) -> dict[str, int]:
        of_all = ANY_RESOURCE in self.unsure
        return {name: limit for name, limit in limits.items() if name in self.unsure or (of_all and name != PODS)}


@lru_cache(maxsize=8192)
def read_demand(text: str | None) -> Demand:
    if text is None:
        return Demand()
    stored = json.loads(text)
    return Demand(
        profile=_read_profile(stored["profile"]),
        fewest_pods=stored["fewest_pods"],
        known_width=stored["known_width"],
        largest={name: (task, amount) for name, (task, amount) in stored["largest"].items()},
        unsure=tuple(stored["unsure"]),
        bare_fractions=tuple(stored["bare_fractions"]),
        models=tuple(map(tuple, stored["models"])),
        timed_waits=stored["timed_waits"],
        gangs=tuple((name, tuple(map(tuple, kinds))) for name, kinds in stored.get("gangs", ())),
        in_whole_devices=_read_profile(stored.get("in_whole_devices", {})),
        bad_gang=tuple(stored.get("bad_gang", ())),
    )


def _read_profile(stored: Mapping[str, Any]) -> Profile:
    return {name: tuple(tuple(map(tuple, stage)) for stage in own) for name, own in stored.items()}


@dataclass(frozen=True)
class Ask:
    load: Load
    parallelism: int | None = None
    """The cap on its pods that keeps it within the load. None if it needs none."""


@dataclass(frozen=True)
class TooLarge:
    resource: str
    amount: int | None
    """None if it has no bound."""
    task: str | None
    """None if it is the sum of tasks that must run together."""


def asks_for(demand: Demand, limits: Load, whole: Container[str] = ()) -> tuple[Ask, ...] | TooLarge:
    """The sizes in which the run may be admitted, the largest first. Of the devices in `whole`, a part takes one."""
    for gang, kinds in demand.gangs:
        for name, limit in limits.items():
            total = sum(size * (rounded_up if name in whole else int)(load.get(name, 0)) for load, size in kinds)
            if total > limit:
                return TooLarge(name, total, f"the gang {gang}, with its {sum(size for _, size in kinds)} members,")
    for name, (task, amount) in demand.largest.items():
        if (amount := rounded_up(amount) if name in whole else amount) > limits.get(name, amount):
            return TooLarge(name, amount, task)
    stated = {**demand.profile, **{name: own for name, own in demand.in_whole_devices.items() if name in whole}}
    profile = {name: [_counted(stage, name, limits, whole) for stage in stages] for name, stages in stated.items()}
    limited = [name for name in limits if name in profile]
    unsure = demand.unsure_among(limits)
    # Argo's `parallelism` counts a gang as one pod, and so never takes members from it.
    width = min(max((sum(count for _, count in stage) for stage in profile.get(PODS, ())), default=0), MANY)
    fewest = min(demand.fewest_pods, width)

    def beyond(pods: int) -> list[str]:
        return [name for name in limited if peak(profile[name], pods) > limits[name]]

    def ask(pods: int) -> Ask:
        load = {name: _held(stages, pods, limited=name in limits) for name, stages in profile.items()}
        return Ask(load | unsure, pods if pods < width else None)

    for name in beyond(fewest):
        alone = "a task" if fewest == 1 else None  # by its nominal CPU
        return TooLarge(name, peak(profile[name], fewest) if fewest < MANY else None, alone)
    if unsure:
        return (ask(fewest),)
    if not beyond(width):
        return (ask(width),)
    most = bisect_left(range(width), True, lo=fewest, key=lambda pods: bool(beyond(pods))) - 1
    if any(count >= MANY for name in limited for stage in profile[name] for _, count in stage):
        most = min(most, fewest - 1 + max(OPEN_LOOP_PODS, demand.known_width))
    # It takes turns anyway, so it need not wait for a group that is quite empty.
    return tuple(map(ask, sorted({max(fewest, -(-most * quarters // 4)) for quarters in (4, 3, 2)}, reverse=True)))


def _counted(stage: Stage, resource: str, limits: Load, whole: Container[str]) -> Stage:
    if resource == CPU and CPU in limits:  # the nominal amount shuts no task out of a smaller quota
        return tuple((min(amount, limits[CPU] or amount), count) for amount, count in stage)
    return tuple((rounded_up(amount), count) for amount, count in stage) if resource in whole else stage


def _held(stages: list[Stage], pods: int, *, limited: bool) -> int:
    """Where nothing limits it, a loop of unknown size is shown as one item."""
    if pods >= MANY and not limited:
        stages = [tuple((amount, 1 if count >= MANY else count) for amount, count in stage) for stage in stages]
    return peak(stages, pods)
