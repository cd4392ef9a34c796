"""What the mirror is told of a node's pod."""

from dataclasses import dataclass, replace
from datetime import datetime

from myapp.compute.kubernetes.causes.exits import with_last_words
from myapp.compute.kubernetes.causes.messages import explain_halt, explain_message
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.state import GangState
from myapp.runs.kubernetes.observing.accounts import Account
from myapp.runs.kubernetes.observing.judging import while_waiting

AGENT = ""
"""In place of a node's id: the pod that serves all the run's HTTP and plug-in tasks."""


@dataclass(frozen=True, slots=True)
class PodState:
    uid: str
    name: str
    containers: tuple[str, ...]
    """Without Argo's own."""
    host: str | None
    running_at: datetime | None
    finished_at: datetime | None
    diagnosis: Diagnosis | None
    """Why it waits, or failed, or is sure to fail."""
    waiting: bool
    """Something holds it up. One that is only starting does not wait."""
    deleted: bool
    message: str = ""
    """Kubernetes' own words for `diagnosis`."""
    culprit: str | None = None
    """The container whose exit failed it."""
    waited_for: Diagnosis | None = None
    """The wait that it is in, or ended in."""
    is_stand_in: bool = False
    gang: GangState | None = None
    is_told: bool = True
    """The observer puts its wait on the timeline."""
    is_winding_up: bool = False
    """A gang's task does not end before its members are gone."""


def state_of(uid: str, name: str, account: Account, finished_at: datetime | None, is_deleted: bool) -> PodState:
    wait = None if finished_at or account.failure else account.wait
    why = wait.diagnosis if wait else account.failure
    if why and account.is_agent:
        why = replace(why, cause=f"Argo's agent, the pod that makes its request, does not run: {why.cause}")
    return PodState(
        uid,
        name,
        account.containers,
        account.host,
        account.running_at,
        finished_at,
        why,
        waiting=wait is not None,
        deleted=is_deleted,
        message=wait.message if wait else account.message,
        culprit=account.culprit,
        waited_for=account.wait.diagnosis if account.wait else None,
        is_stand_in=account.is_stand_in,
    )


def diagnose(phase: str, message: str, pod: PodState | None, log_tail: bytes = b"") -> Diagnosis | None:
    """Why a node waits or failed, from Argo's word on it, its pod, and the masked log of the pod's `culprit`."""
    if phase not in ("Failed", "Error"):
        return (
            pod.diagnosis
            if pod and pod.waiting and phase in ("Pending", "Running")
            else explain_message(phase, message)
        )
    if halt := explain_halt(message):
        return while_waiting(halt, pod.waited_for) if pod and pod.waited_for and halt.reason == "TimedOut" else halt
    said = explain_message(phase, message)
    if pod is None or pod.diagnosis is None or pod.waiting:
        return said or (pod.diagnosis if pod else None)
    was_end_missed = (
        pod.diagnosis.reason == "PodDeleted" and said and said.reason in ("OutOfMemory", "OutOfDisk", "Evicted")
    )
    return said if was_end_missed else with_last_words(pod.diagnosis, log_tail)
