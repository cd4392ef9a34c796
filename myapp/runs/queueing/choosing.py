"""Narrows a waiting run's candidates to the groups that could take it, and keeps why not the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from myapp.engine.diagnosis import Diagnosis
from myapp.runs.queueing.amounts import in_words
from myapp.runs.queueing.demand import Demand, TooLarge
from myapp.runs.queueing.gang_wording import FOR_TOO_FEW_NODES
from myapp.runs.queueing.groups import Group
from myapp.runs.queueing.scheduling import Option

_ASK_FOR_QUOTA = "Lower the request, choose another group, or ask an admin to raise the quota."


@dataclass
class Choice:
    options: list[Option] = field(default_factory=list)
    passed_over: dict[int, str] = field(default_factory=dict)
    """By group, a clause on why it is no option."""
    wait: Diagnosis | None = None
    """There is no option now."""
    refusal: Diagnosis | None = None
    """There never will be."""


def choose(
    groups: Mapping[int, Group], candidates: Sequence[int], project_id: int, demand: Demand, *, patient: bool
) -> Choice:
    """A run that is `patient` waits for the first look at a cluster that it prefers to another."""
    if demand.bad_gang:
        return Choice(refusal=Diagnosis("InvalidGang", *demand.bad_gang))
    choice, faults = Choice(), []
    for number in candidates:
        group = groups.get(number)
        if group is None or project_id not in group.shares:
            choice.passed_over[number] = "it is no longer granted to the project"
        elif isinstance(asks := group.asks(demand, project_id), TooLarge):
            faults.append(_too_large(asks, group, project_id))
            choice.passed_over[number] = faults[-1].cause
        elif cause := group.never_holds(demand):
            faults.append(Diagnosis("NeverFits", cause, FOR_TOO_FEW_NODES))
            choice.passed_over[number] = cause
        else:
            choice.options.append(Option(number, asks))
    if not choice.options:
        choice.refusal = _refusal(faults)
        return choice
    if len(choice.options) > 1:
        misfits = {
            pool: why for pool, _ in choice.options if not groups[pool].is_ill and (why := groups[pool].misfit(demand))
        }
        # If no healthy group's nodes will do, the cluster's scheduler is left to say so, or an autoscaler to mend it.
        if any(pool not in misfits and not groups[pool].is_ill for pool, _ in choice.options):
            _drop(choice, misfits)
    ill = {pool: groups[pool] for pool, _ in choice.options if groups[pool].is_ill}
    _drop(choice, {pool: _illness(group) for pool, group in ill.items()})
    if not choice.options:
        cause = "; ".join(dict.fromkeys(map(_illness, ill.values())))
        choice.wait = Diagnosis(
            "ClusterUnavailable",
            cause,
            "It starts when the cluster is back. An admin can see the cause with `cubeyard cluster check`.",
        )
    elif len({groups[pool].row.cluster_id for pool, _ in choice.options}) > 1:
        _put_unseen_last(choice, groups, patient=patient)
    return choice


def _put_unseen_last(choice: Choice, groups: Mapping[int, Group], *, patient: bool) -> None:
    first = groups[choice.options[0].pool]
    if first.health is None and patient:
        cause = f"cluster `{first.row.cluster.name}` has not been checked yet"
        choice.options, choice.wait = [], Diagnosis("ClusterUnchecked", cause, "That takes a few seconds.")
    elif any(groups[pool].health for pool, _ in choice.options):
        unseen = (groups[pool].row for pool, _ in choice.options if groups[pool].health is None)
        _drop(choice, {row.id: f"cluster `{row.cluster.name}` has not answered yet" for row in unseen})


def _drop(choice: Choice, reasons: Mapping[int, str]) -> None:
    choice.options = [option for option in choice.options if option.pool not in reasons]
    choice.passed_over |= reasons


def _illness(group: Group) -> str:
    unreachable = group.health and "cannot be reached" in (group.health.problem or "")
    return f"cluster `{group.row.cluster.name}` {'cannot be reached' if unreachable else 'is not healthy'}"


def _refusal(faults: list[Diagnosis]) -> Diagnosis:
    if faults:
        return Diagnosis(faults[0].reason, "; ".join(each.cause for each in faults), faults[0].next_step)
    cause = "the resource groups that it may use were deleted, or withdrawn from the project"
    return Diagnosis("NoGroup", cause, "Submit it to another group, or ask an admin to grant one.")


def _too_large(excess: TooLarge, group: Group, project_id: int) -> Diagnosis:
    name, limit = excess.resource, group.limits_for(project_id)[excess.resource]
    whose = "the quota of" if limit == group.quota.get(name) else "the project's quota in"
    quota = f"{whose} group `{group.row.name}` is {in_words({name: limit})}"
    if excess.amount is None:
        cause = f"it starts daemons in a loop or recursion of unknown size, and {quota}"
        return Diagnosis("NeverFits", cause, "Give the template around the loop a `parallelism`.")
    subject = f"{excess.task} asks for" if excess.task else "its daemons and a task beside them may need"
    return Diagnosis("NeverFits", f"{subject} {in_words({name: excess.amount})}, and {quota}", _ASK_FOR_QUOTA)
