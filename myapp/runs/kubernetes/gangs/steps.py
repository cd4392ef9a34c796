"""What a watcher asks of its cluster for one gang. Each blocks, and is safe to repeat after any failure."""

from collections.abc import Collection
from datetime import datetime

from myapp.compute.kubernetes.causes.ending import POD_DELETED
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.gangs import reporting
from myapp.compute.kubernetes.gangs.launch import Launch
from myapp.compute.kubernetes.resources import PODS, KubeObject
from myapp.runs.kubernetes.errands import Outcome
from myapp.runs.kubernetes.gangs import wording
from myapp.runs.kubernetes.gangs.verdicts import Verdict, of_member

_GONE_OR_REPLACED = (404, 409, 422)


def start(launch: Launch) -> Outcome:
    try:
        if reporting.report_start(launch.api, launch.pattern.stand_in):
            launch.create()
    except KubeError as error:
        if lacking := wording.forbidden(error):
            return Outcome(trouble=lacking)
        if (why := wording.refused(error)) is None:
            raise
        return Outcome(trouble=why) if why.reason in wording.PASSING else Outcome(verdict=why)
    return Outcome()


def inquire(launch: Launch, ranks: Collection[int]) -> Outcome:
    """Why these members have no pods."""
    if (absence := launch.explain_absence(ranks)) is None:
        return Outcome(trouble=wording.PODS_UNSEEN)
    members = launch.pattern.gang.members
    why = of_member(POD_DELETED if absence.is_final else wording.no_pod(absence), members[absence.rank], len(members))
    return Outcome(trouble=why) if why.reason in (*wording.PASSING, "NoPod") else Outcome(verdict=why)


def mark_running(api: KubeApi, stand_in: KubeObject) -> Outcome:
    reporting.report_running(api, stand_in)
    return Outcome()


def give_way(api: KubeApi, stand_in: KubeObject) -> Outcome:
    """Kubernetes removes all that it owns, and Argo makes a pending task's pod anew."""
    about = stand_in["metadata"]
    api.delete(PODS, about["namespace"], about["name"], about["uid"])
    return Outcome()


def halt(api: KubeApi, namespace: str, pods: Collection[tuple[str, str]]) -> Outcome:
    """Takes names and UIDs. A deadline ends a pod as gently as deleting it does, but leaves its log to be read."""
    for name, uid in pods:
        try:
            api.patch(PODS, namespace, name, {"metadata": {"uid": uid}, "spec": {"activeDeadlineSeconds": 1}})
        except KubeError as error:
            if error.status not in _GONE_OR_REPLACED:
                raise
    return Outcome()


def remove(launch: Launch) -> Outcome:
    launch.remove()
    return Outcome()


def end(api: KubeApi, stand_in: KubeObject, verdict: Verdict, exit_code: int | None, at: datetime) -> Outcome:
    try:
        reporting.report_end(api, stand_in, verdict.phase, verdict.message, exit_code, at)
    except KubeError as error:
        if lacking := wording.forbidden(error):
            return Outcome(trouble=lacking)
        raise
    return Outcome()
