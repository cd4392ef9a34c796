"""Applies the rules to one service. There is no I/O here, and no clock."""

import math

from myapp.serving.control import rolling
from myapp.serving.control.autoscaling import Count, count_for
from myapp.serving.control.facts import RevisionFacts, Situation, Why
from myapp.serving.control.judging import fault_of
from myapp.serving.control.plans import End, Memory, Note, Plan, Serve
from myapp.serving.control.stabilizing import Stabilizer


def decide(situation: Situation, memory: Memory) -> Plan:
    """It brings the memory up to date."""
    plan, waits = Plan(situation), {}
    since = memory.replacing_since
    memory.replacing_since = {each.id: since.get(each.id, situation.now) for each in plan.with_role("next")}
    if situation.is_stopped:
        memory.stabilizers.clear()
        for revision in plan.live:
            plan.scale(revision, 0, "the service is stopped")
    else:
        _judge(plan, memory)
        waits = _size_main(plan, memory)
        _size_others(plan, memory)
    for revision in plan.live:
        if (why := revision.trouble or waits.get(revision.id)) != revision.note:
            plan.add(revision, Note(why))
    return plan


def _judge(plan: Plan, memory: Memory) -> None:
    for revision in plan.situation.revisions:
        if why := fault_of(revision, plan.only("stable"), memory.replacing_since.get(revision.id)):
            plan.add(revision, End("Failed", why))
        elif revision.phase == "Starting" and revision.ready:
            plan.add(revision, Serve())


def _size_main(plan: Plan, memory: Memory) -> dict[int, Why | None]:
    situation, old, new = plan.situation, plan.only("stable"), plan.only("next")
    # A replacement that has just failed had a part of the load and of the replicas, which the stable one takes back.
    sharing = [each for each in situation.revisions if each.role in ("stable", "next")]
    least = situation.scaling.min_replicas
    if None not in memory.stabilizers or (old and old.is_delegated):
        memory.stabilizers[None] = Stabilizer(_present(sharing), least, situation.now)
    before = memory.stabilizers[None].count
    count = count_for(situation, sharing, least, memory.stabilizers[None])
    if old and new:
        count = Count(old.wanted, "its autoscaler wants so many") if old.is_delegated else count
        return {new.id: rolling.replace(plan, old, new, count, memory.replacing_since[new.id])}
    if new:
        rolling.begin(plan, new, count)
    elif old:
        is_restored = old.wanted < count.replicas == before
        plan.scale(old, count.replicas, "it takes all the traffic again" if is_restored else count.because)
    return {}


def _present(sharing: list[RevisionFacts]) -> int:
    """The count that the rows imply. A rollout has one replica more."""
    wanting = [each for each in sharing if each.wanted]
    if len(wanting) < 2 or any(each.is_delegated for each in wanting):
        return max((each.wanted for each in wanting), default=0)
    return sum(each.occupied for each in wanting) - 1


def _size_others(plan: Plan, memory: Memory) -> None:
    """A canary or a shadow has its part of the minimum, and grows with its own load."""
    situation, others = plan.situation, plan.with_role("canary", "shadow")
    for ended in memory.stabilizers.keys() - {None, *(each.id for each in others)}:
        del memory.stabilizers[ended]
    for revision in others:
        least = math.ceil(situation.scaling.min_replicas * (revision.rollout.percent or 0) / 100)
        stabilizer = memory.stabilizers.setdefault(revision.id, Stabilizer(revision.wanted, least, situation.now))
        count = count_for(situation, [revision], least, stabilizer)
        if revision.phase == "Starting":
            count = Count(max(count.replicas, 1), "its rollout begins")
        plan.scale(revision, *count)
