"""Reads a replica's lives off its pod, in which the kubelet starts a container again and again. No I/O."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from cubeyard.serving.fetching import BROKEN, UNREACHABLE
from myapp.compute.kubernetes import pods
from myapp.compute.kubernetes.causes.evidence import quoted
from myapp.compute.kubernetes.causes.exits import exit_of, with_last_words
from myapp.compute.kubernetes.resources import KubeObject
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.values import in_words
from myapp.serving import failures, roster
from myapp.serving.kubernetes.manifests import UNREADY_SECONDS
from myapp.serving.kubernetes.names import FETCHER, MAIN
from myapp.serving.specs import ReplicaSpec

UNREADY = Diagnosis(
    "Unhealthy",
    "it no longer answers that it is ready",
    f"It gets no requests until it does, and is started again after {in_words(timedelta(seconds=UNREADY_SECONDS))}.",
)
RESTING = Diagnosis(
    roster.RESTING, "its last start failed, and Kubernetes pauses before the next", "The timeline says why it failed."
)
_CHECK_THE_ADDRESS = "It is tried again. An admin can check that pods reach the cluster's option `platform_url`."
_NOT_OWN_FAULTS = ("PodDeleted", "Evicted", "Preempted", "NodeLost", "RejectedByNode", "TaskLost", "ModelUnreachable")


def life_number(pod: KubeObject) -> int:
    """How often one of its containers has failed. One that waits to be started again is in its next life."""
    return sum(each.status.get("restartCount", 0) + bool(_present_exit(each)) for each in pods.containers_of(pod))


def server_of(pod: KubeObject) -> pods.Container:
    return next(each for each in pods.containers_of(pod) if each.name == MAIN)


def is_resting(pod: KubeObject) -> bool:
    return any(map(_present_exit, pods.containers_of(pod)))


def is_ready(pod: KubeObject) -> bool:
    server = server_of(pod)
    is_answering = server.state("running") and server.status.get("ready") and pods.status_of(pod).get("podIP")
    return bool(is_answering and pods.condition(pod, "Ready").get("status") == "True")


def address_of(pod: KubeObject) -> str | None:
    ip, port = pods.status_of(pod).get("podIP"), server_of(pod).spec["ports"][0]["containerPort"]
    return ip and (f"[{ip}]:{port}" if ":" in ip else f"{ip}:{port}")


def last_failed(pod: KubeObject) -> pods.Container:
    return max(pods.containers_of(pod), key=lambda each: _last_exit(each).get("finishedAt") or "")


def why_restarted(pod: KubeObject, spec: ReplicaSpec, log: bytes, *, was_ready: bool, was_unready: bool) -> Diagnosis:
    """`log` is that of `last_failed`."""
    container = last_failed(pod)
    ended, line = _last_exit(container), log.decode(errors="replace").strip().rpartition("\n")[2]
    code, why = ended.get("exitCode"), exit_of(pod, container, ended).diagnosis
    if not ended or ended.get("reason") in ("Unknown", "ContainerStatusUnknown"):
        return Diagnosis("TaskLost", "its node lost track of it, as after a restart", "Another takes its place.")
    if why.reason == "OutOfMemory":
        return why
    if container.name == FETCHER and code in (BROKEN, UNREACHABLE):
        cause = f"its model could not be fetched: {quoted(line)}"
        if code == UNREACHABLE:
            return Diagnosis("ModelUnreachable", cause, _CHECK_THE_ADDRESS)
        return Diagnosis("ModelUnreadable", cause, "Mend that, or deploy another version.")
    if container.name == MAIN and not was_ready:
        if spec.server == "cubeyard" and code == failures.CANNOT_LOAD and line:
            return failures.model_not_loaded(line)
        began, finished = (pods.moment(ended.get(field)) for field in ("startedAt", "finishedAt"))
        if began and finished and finished - began > timedelta(seconds=spec.ready_seconds):
            return failures.not_ready(spec.ready_seconds)
    if was_unready and code in (0, 137, 143):
        return failures.UNHEALTHY
    return with_last_words(why, log)


def is_own_fault(why: Diagnosis) -> bool:
    return why.reason not in _NOT_OWN_FAULTS


def _present_exit(container: pods.Container) -> Mapping[str, Any]:
    return {} if container.state("running") else _last_exit(container, only_latest=True)


def _last_exit(container: pods.Container, *, only_latest: bool = False) -> Mapping[str, Any]:
    """A server must never end, whereas the fetcher is meant to."""
    known = [each for each in (container.state("terminated"), container.state("terminated", "lastState")) if each]
    latest = known[:1] if only_latest else known
    return next((each for each in latest if container.name == MAIN or each.get("exitCode")), {})
