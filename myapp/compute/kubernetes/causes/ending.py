"""Why a pod failed, or is gone before its end."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from myapp.compute.kubernetes.causes.evidence import Evidence, Finding, found, quoted
from myapp.compute.kubernetes.causes.exits import exit_of
from myapp.compute.kubernetes.gangs.marks import member_of
from myapp.compute.kubernetes.pods import Container, condition, containers_of, status_of
from myapp.compute.kubernetes.resources import KubeObject
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.values import in_words

_TRY_AGAIN = (
    "The task is not at fault. Retry the run, or give the template a `retryStrategy` with `retryPolicy: Always`."
)
POD_DELETED = Diagnosis("PodDeleted", "its pod was deleted before it ended", _TRY_AGAIN)

_OWN_DISK_LIMIT = re.compile(r'(?:exceeds the total limit of containers|ephemeral storage limit) "?([\w.]*\w)')
_OWN_VOLUME_LIMIT = re.compile(r'EmptyDir volume "([^"]+)" exceeds the limit "([^"]+)"')
_LOW_ON = re.compile(r"low on resource: ([\w-]+)|had condition: \[(\w+)Pressure")
_SHORTAGES = {"ephemeral-storage": "disk space", "disk": "disk space", "pid": "process ids", "pids": "process ids"}
_DISRUPTIONS = {
    "PreemptionByScheduler": ("Preempted", "its pod had to make way for one of higher priority"),
    "EvictionByEvictionAPI": ("Evicted", "its pod was evicted from {host}, as when a node is drained"),
    "DeletionByTaintManager": ("NodeLost", "its pod was removed because {host} stopped answering or was tainted"),
    "DeletionByPodGC": ("NodeLost", "its pod was lost when {host} left the cluster"),
}
_CONSEQUENCE = re.compile(r'dependency "[^"]+" exited|supervisor reported pre-main failure')
_ENDED_BY_ARGO = (137, 143)  # how it ends the sidecars of a task that is done


def failure(evidence: Evidence, *, interrupted: bool) -> Finding:
    """`interrupted`: its deletion began before its end, so the exit codes only show how it was ended."""
    pod, status = evidence.pod, status_of(evidence.pod)
    reason, raw = status.get("reason", ""), status.get("message", "")
    if reason == "Evicted":
        return Finding(explain_eviction(raw, _host(pod)), raw)
    if reason == "DeadlineExceeded":
        span = in_words(timedelta(seconds=pod["spec"].get("activeDeadlineSeconds", 0)))
        next_step = "Raise `activeDeadlineSeconds` (Timeout, in the editor) or `timeout`, or shorten the work."
        return found("TimedOut", f"it passed its time limit of {span}", next_step, raw)
    if disrupted := _disruption(pod):
        return disrupted
    if reason.startswith("OutOf") or raw.startswith("Pod was rejected") or reason == "UnexpectedAdmissionError":
        return found("RejectedByNode", f"{_host(pod)} refused its pod: {quoted(raw)}", _TRY_AGAIN, raw)
    if interrupted:
        return Finding(POD_DELETED, "pod deleted")
    if culprit := _first_failure(pod):
        if culprit.state("terminated").get("reason") == "ContainerStatusUnknown":
            cause = f"{_host(pod)} lost track of its containers, as after a restart"
            return found("TaskLost", cause, _TRY_AGAIN, culprit.state("terminated").get("message", ""))
        return exit_of(pod, culprit, _last_exit(culprit))
    cause = f"its pod failed: {quoted(raw)}" if raw else "its pod failed, and Kubernetes gives no cause"
    return found("PodFailed", cause, "Read its log and its pod's manifest.", raw)


def is_doomed(pod: KubeObject) -> bool:
    """Its task was killed for memory, or failed in a gang. Saving the outputs can keep the pod alive long after."""
    ends = {"main" if each.is_main else each.name: each.state("terminated") for each in containers_of(pod)}
    if pod["spec"].get("restartPolicy") != "Never" or not (end := ends.get("main")):
        return False
    code = end.get("exitCode")
    if code and end.get("reason") == "OOMKilled":
        return True
    # After a signal, only the pod's end tells whether it was evicted or passed its deadline.
    has_failed = (code or ends.get("wait", {}).get("exitCode")) and code not in _ENDED_BY_ARGO
    return bool(has_failed and member_of(pod))


def explain_eviction(said: str, host: str = "its node") -> Diagnosis:
    if own := _OWN_VOLUME_LIMIT.search(said):
        cause = f"it wrote more to its volume `{own[1]}` than the limit of {own[2]}"
        return Diagnosis("OutOfDisk", cause, "Raise the volume's `sizeLimit`, or write less.")
    if own := _OWN_DISK_LIMIT.search(said):
        next_step = "Raise `resources.limits.ephemeral-storage`, or write large files to a volume."
        return Diagnosis("OutOfDisk", f"it wrote more than its disk limit of {own[1]}", next_step)
    if low := _LOW_ON.search(said):
        short = (low[1] or low[2]).lower()
        return Diagnosis(
            "Evicted", f"its pod was evicted because {host} ran low on {_SHORTAGES.get(short, short)}", _TRY_AGAIN
        )
    return Diagnosis("Evicted", f"its pod was evicted from {host}", _TRY_AGAIN)


def _host(pod: KubeObject) -> str:
    return f"the node `{name}`" if (name := pod["spec"].get("nodeName")) else "its node"


def _disruption(pod: KubeObject) -> Finding | None:
    target = condition(pod, "DisruptionTarget")
    if target.get("status") != "True":
        return None
    raw = target.get("message", "")
    reason, cause = _DISRUPTIONS.get(target.get("reason", ""), ("Evicted", "its pod was ended by {host}"))
    if "shutdown" in raw:
        reason, cause = "NodeLost", "its pod was ended because {host} shut down"
    return found(reason, cause.format(host=_host(pod)), _TRY_AGAIN, raw)


def _last_exit(container: Container) -> Mapping[str, Any]:
    """One that was started again after running out of memory may have died of the consequences."""
    now, before = container.state("terminated"), container.state("terminated", "lastState")
    return before if before.get("reason") == "OOMKilled" or not now else now


def _first_failure(pod: KubeObject) -> Container | None:
    """The earliest failure is the cause of the later ones. Argo's and sidecars' count only if the task did not fail."""

    def has_failed(container: Container) -> bool:
        ended = _last_exit(container)
        if ended.get("reason") == "OOMKilled" and ended.get("exitCode"):
            return True
        return bool(ended.get("exitCode")) and not (container.role == "sidecar" and ended["exitCode"] in _ENDED_BY_ARGO)

    def rank(container: Container) -> tuple[bool, int, str]:
        ended = _last_exit(container)
        is_consequence = ended.get("reason") == "ContainerStatusUnknown" or bool(
            _CONSEQUENCE.search(ended.get("message", ""))
        )
        return is_consequence, {"argo": 1, "sidecar": 2}.get(container.role, 0), ended.get("finishedAt") or ""

    return min(filter(has_failed, containers_of(pod)), key=rank, default=None)
