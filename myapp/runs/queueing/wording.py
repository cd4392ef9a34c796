"""The queue's decisions in words. They name no other run or project, and hold no figure that changes while it waits."""

from collections.abc import Iterator, Mapping, Sequence

from myapp.engine.diagnosis import Diagnosis
from myapp.runs.queueing.amounts import PODS, in_words
from myapp.runs.queueing.demand import Ask
from myapp.runs.queueing.groups import Group
from myapp.runs.queueing.models import WAITS_FOR_GROUP, WAITS_FOR_PROJECT
from myapp.runs.queueing.scheduling import Decision, Shortage

SUSPENDED = Diagnosis("Suspended", "it is suspended", "Resume it.")


def why_waiting(decision: Decision, groups: Mapping[int, Group], passed_over: Mapping[int, str]) -> Diagnosis:
    clauses = [_shortage(each, decision, groups[each.pool]) for each in decision.shortages]
    clauses += (f"group `{groups[n].row.name}` is left out, as {why}" for n, why in passed_over.items() if n in groups)
    if decision.shortages[0].is_lasting:
        reason = WAITS_FOR_PROJECT if decision.shortages[0].limit == "project" else WAITS_FOR_GROUP
        next_step = "It starts when one of those stops. Stop one on the Notebooks page, or ask for less."
        return Diagnosis(reason, "; ".join(clauses), next_step)
    if decision.shortages[0].limit == "project":
        next_step = "It starts when runs of this project end. Stop one, or ask an admin to raise the project's quota."
        return Diagnosis(WAITS_FOR_PROJECT, "; ".join(clauses), next_step)
    next_step = "It starts when other runs end. To start sooner, ask for less or name more groups."
    return Diagnosis(WAITS_FOR_GROUP, "; ".join(clauses), next_step)


def why_here(
    decision: Decision, groups: Mapping[int, Group], candidates: Sequence[int], passed_over: Mapping[int, str]
) -> str:
    reasons = {each.pool: _shortage(each, decision, groups[each.pool]) for each in decision.shortages}
    reasons |= passed_over
    group = groups[decision.pool]
    merit = "is healthy and has room" if group.health else "has room"
    if decision.crowded:
        why = "it is the first whose quota allows it, though its nodes may make it wait"
    elif len(reasons) == len(candidates) - 1:
        why = f"it {merit}"
    else:
        why = f"it is the first in the order of preference that {merit}"
    sentences = [f"The run goes to {_place(group)}: {why}.", *_others(reasons, groups, candidates)]
    return " ".join(sentences)


def obtained(ask: Ask, group: Group, project_id: int) -> str:
    limits = group.limits_for(project_id)
    held = {name: amount for name, amount in ask.load.items() if amount and name in limits}
    if not held:
        return f"Resources obtained in {_place(group)}."
    text = f"Resources obtained in {_place(group)}: {in_words(held)} of the quota."
    if ask.parallelism and PODS not in held:
        tasks = "one task" if ask.parallelism == 1 else f"{ask.parallelism} tasks"
        return f"{text} To stay within that, it runs at most {tasks} at a time."
    return text


def _others(reasons: Mapping[int, str], groups: Mapping[int, Group], candidates: Sequence[int]) -> Iterator[str]:
    for number in candidates:
        if number not in groups:
            yield "A group that it named was deleted."
        elif number in reasons:
            yield f"Not `{groups[number].row.name}`: {reasons[number]}."


def _place(group: Group) -> str:
    return f"group `{group.row.name}` on cluster `{group.row.cluster.name}`"


def _shortage(shortage: Shortage, decision: Decision, group: Group) -> str:
    load = next(asks[-1].load for pool, asks in decision.request.options if pool == shortage.pool)
    needs = f"it needs {in_words({name: load[name] for name in shortage.resources})}"
    if shortage.limit == "nodes":
        return f"{needs}, and the nodes of group `{group.row.name}` have less than that to spare"
    own = shortage.limit == "project"
    limits = group.shares[decision.request.project].quota if own else group.quota
    quota = in_words({name: limits[name] for name in shortage.resources})
    whose = "the project's quota in" if own else "the quota of"
    state = (
        "is held by services, notebooks or shells" if shortage.is_lasting else "is in use or kept for runs ahead of it"
    )
    return f"{needs}, and {whose} group `{group.row.name}` ({quota}) {state}"
