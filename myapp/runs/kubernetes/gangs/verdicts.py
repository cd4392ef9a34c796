"""Decides how a gang ends. Nothing here does I/O or reads a clock."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pydantic import BaseModel

from cubeyard.workflow.gangs import Member
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.state import Phase
from myapp.runs.kubernetes.gangs.members import SeenMember

REPORTING_LAG = timedelta(seconds=3)
"""How much later than another's a member's end may be told. A server often fails because the rest are done."""
_NOT_THE_TASKS_FAULT = ("PodDeleted", "NodeLost", "Preempted")
_ARGOS_OWN = ("init", "wait")


class Verdict(BaseModel):
    """The fields are stored data."""

    phase: Phase
    diagnosis: Diagnosis | None = None
    message: str = ""
    """For Argo's node."""
    culprit: int | None = None
    """The rank of the member that failed first."""
    ended: frozenset[int] = frozenset()
    """The ranks that had ended by themselves. The others were stopped."""


def judge(members: Sequence[SeenMember], *, is_settled: bool) -> Verdict | None:
    """`is_settled`: `REPORTING_LAG` has passed since a failure was first seen."""
    awaited = [each for each in members if each.member.is_awaited]
    failed = [each for each in members if each.has_failed]
    if all(each.account.exit_code == 0 for each in awaited):
        done_at = max(filter(None, (each.ended_at for each in awaited)), default=None)
        failed = [each for each in failed if each.member.is_awaited or _is_before(each.ended_at, done_at)]
        if not failed:
            is_saving = any(each.is_at_work for each in awaited)
            ended = frozenset(each.member.rank for each in members if each.has_exited_well)
            return None if is_saving else Verdict(phase=Phase.SUCCEEDED, ended=ended)
    if not failed or not (is_settled or any(each.member.is_awaited for each in failed)):
        return None
    first = min(failed, key=_order_of_blame)
    why = first.account.failure
    is_error = first.account.culprit in _ARGOS_OWN or (why is not None and why.reason in _NOT_THE_TASKS_FAULT)
    return cut_short(members, Phase.ERROR if is_error else Phase.FAILED, why, first.member.rank)


def cut_short(members: Sequence[SeenMember], phase: Phase, why: Diagnosis | None, rank: int | None = None) -> Verdict:
    if why and rank is not None and why.reason != "TimedOut":
        why = of_member(why, members[rank].member, len(members))
    return Verdict(phase=phase, diagnosis=why, message=why.cause if why else "", culprit=rank, ended=_ended(members))


def overruled(members: Sequence[SeenMember], argos_message: str) -> Verdict:
    """The run was stopped, or its time is up. Argo reads the stand-in once more, and must find its own words."""
    return Verdict(phase=Phase.FAILED, message=argos_message or "the run has ended", ended=_ended(members))


def of_member(why: Diagnosis, member: Member, gang_size: int) -> Diagnosis:
    if gang_size == 1:
        return why
    who = f"its member {member.name} (rank {member.rank})"
    cause = f"{who} {why.cause.removeprefix('it ')}" if why.cause.startswith("it ") else f"for {who}, {why.cause}"
    limit = "`resources.limits.memory`"
    advice = why.next_step.replace(limit, f"the memory of the role {member.role.name}")
    return replace(why, cause=cause, next_step=advice)


def _ended(members: Sequence[SeenMember]) -> frozenset[int]:
    return frozenset(each.member.rank for each in members if each.has_failed or each.has_exited_well)


def _is_before(one: datetime | None, other: datetime | None) -> bool:
    return one is not None and other is not None and one < other


def _order_of_blame(failed: SeenMember) -> tuple[float, bool, bool, int]:
    """Kubernetes tells whole seconds. Within one, a plain exit, above all of rank 0, is the likelier consequence."""
    at, why, rank = failed.ended_at, failed.account.failure, failed.member.rank
    is_plain = why is not None and why.reason == "NonZeroExit"
    return int(at.timestamp()) if at else 0, is_plain, rank == 0, rank
