"""A gang as the one task that the mirror knows."""

from dataclasses import replace
from datetime import datetime

from myapp.engine.state import GangState, MemberState, Phase
from myapp.runs.kubernetes.gangs.course import Course
from myapp.runs.kubernetes.gangs.members import SeenMember
from myapp.runs.kubernetes.gangs.verdicts import Verdict, of_member
from myapp.runs.kubernetes.observing import PodState


def as_one_task(course: Course, own: PodState) -> PodState:
    """`own` is the stand-in's."""
    members, verdict = course.members, course.verdict
    stuck = next((each for each in members if _is_stuck(each, verdict)), None)
    of_pod = stuck.account.wait if stuck else None
    waited_for = of_member(of_pod.diagnosis, stuck.member, len(members)) if stuck and of_pod else course.wait
    wait = course.wait if verdict else waited_for
    blamed = members[verdict.culprit] if verdict and verdict.culprit is not None else None
    why = (verdict.diagnosis or own.diagnosis) if verdict and course.is_over else None
    states = [_state(each, verdict) for each in members]
    return replace(
        own,
        containers=("main", *(each.member.name for each in members)),
        host=members[0].account.host if members else None,
        running_at=_running_at(members, verdict),
        finished_at=course.decided_at,
        diagnosis=wait or why,
        waiting=wait is not None,
        waited_for=waited_for,
        message=of_pod.message if of_pod and not verdict else "",
        culprit=blamed.member.name if blamed else None,
        is_told=wait is None or wait is not course.wait,
        is_winding_up=not course.is_over,
        gang=GangState(framework=course.pattern.gang.framework, members=states) if course.pattern else None,
    )


def _is_stuck(seen: SeenMember, verdict: Verdict | None) -> bool:
    """After the verdict: whether it was when it ended."""
    return seen.account.wait is not None and not seen.has_failed and bool(verdict or not seen.finished_at)


def _running_at(members: list[SeenMember], verdict: Verdict | None) -> datetime | None:
    """When its last member started. One that was not waited for, or was too late, does not count."""
    starts = [each.account.running_at for each in members]
    has_run = verdict and (
        verdict.phase is Phase.SUCCEEDED or (verdict.culprit is not None and starts[verdict.culprit])
    )
    return max(filter(None, starts), default=None) if all(starts) or has_run else None


def _state(seen: SeenMember, verdict: Verdict | None) -> MemberState:
    account, rank = seen.account, seen.member.rank
    state = MemberState(rank=rank, name=seen.member.name, phase="Running" if account.running_at else "Pending")
    if seen.pod:
        state["pod"] = seen.pod
    if verdict and rank not in verdict.ended:
        state["phase"] = "Stopped"
    elif account.failure or seen.has_exited_well:
        state["phase"] = "Failed" if account.failure else "Succeeded"
        if account.exit_code is not None:
            state["exit_code"] = account.exit_code
        if account.failure:
            state["message"] = account.failure.cause
    elif account.wait:
        state["message"] = account.wait.diagnosis.cause
    return state
