"""Moves a service's replicas from its stable revision to the next, one at a time."""

from datetime import datetime, timedelta

from myapp.serving.control.autoscaling import Count
from myapp.serving.control.facts import LOAD_SPAN, RevisionFacts, Why
from myapp.serving.control.plans import End, Plan, TakeOver

TRIAL = timedelta(seconds=30)
_SHORT_WAIT = timedelta(seconds=2)
"""Not worth a word."""


def begin(plan: Plan, first: RevisionFacts, count: Count) -> None:
    """With nothing to replace, all replicas start at once. It does not wait for those that are held up."""
    total = max(count.replicas, 1)
    plan.scale(first, total, "its rollout begins" if first.phase == "Starting" else count.because)
    held_up = len(first.crashes) + sum(bool(each.obstacle) for each in first.in_phase("Pending"))
    if first.ready and first.ready + held_up >= total:
        plan.add(first, TakeOver())


def replace(plan: Plan, old: RevisionFacts, new: RevisionFacts, count: Count, since: datetime) -> Why | None:
    """Says why it waits, if that is worth telling. `since` is when the new one got its role."""
    now, total = plan.situation.now, max(count.replicas, 1)
    is_on_trial = _is_on_trial(old, new, since, now)
    if new.ready >= total and not is_on_trial:
        plan.add(old, End("Retired", Why("Replaced", f"{old.title} was replaced by {new.label}.")))
        plan.add(new, TakeOver())
        plan.scale(new, total, count.because)
        return None

    lack = _lack_of_room(old, new, now)
    if not (old.wanted or plan.situation.is_demanded):
        kept = Count(0, "it is not started only to be replaced")
    elif lack and old.crashes and not old.ready:
        kept = Count(0, f"it has no ready replica, and {new.label} needs the room")
    elif is_on_trial or not new.ready:
        kept = Count(min(count.replicas, max(old.wanted, count.replicas - new.ready)), count.because)
    else:
        kept = Count(total - new.ready, f"{new.label} has {new.ready} of {total} replicas ready")
    plan.scale(old, kept.replicas, kept.because)

    spare = total + 1 - max(kept.replicas, old.occupied)  # a draining replica keeps its place until it has gone
    plan.scale(new, min(total, max(new.wanted, spare, 1)), f"it is replacing {old.label}")
    return lack if old.ready else None


def _is_on_trial(old: RevisionFacts, new: RevisionFacts, since: datetime, now: datetime) -> bool:
    """The old one is spared until the new one's errors can be judged, if the traffic will soon allow that."""
    rollout = new.rollout
    if rollout.max_error_percent is None or not (old.ready and new.ready):
        return False
    began = max([since, *(each.ready_at for each in new.in_phase("Ready") if each.ready_at)])
    if new.record.attempted >= rollout.min_requests or now - began >= TRIAL:
        return False
    expected = (old.load.attempted + new.load.attempted) * (TRIAL / LOAD_SPAN) * new.ready / (old.ready + new.ready)
    return expected >= rollout.min_requests


def _lack_of_room(old: RevisionFacts, new: RevisionFacts, now: datetime) -> Why | None:
    is_held = any(each.obstacle and now - each.created_at >= _SHORT_WAIT for each in new.in_phase("Pending"))
    if not is_held or new.crashes or old.in_phase("Draining"):
        return None
    return Why(
        "NoRoomToSurge",
        f"The rollout of {new.label} waits for room for one more replica. So that no request is lost, {old.label} "
        "gives up a replica only when a new one is ready.",
        "Free some room, or scale down by one. If a pause does no harm, stop the service and start it again.",
    )
