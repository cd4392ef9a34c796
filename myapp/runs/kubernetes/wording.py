"""Causes that concern a Workflow as a whole, or that only its status tells."""

import re
from dataclasses import replace

from cubeyard.workflow.duties import duty_of, why_failed
from cubeyard.workflow.problems import Problem
from myapp.compute.kubernetes.client import KubeError
from myapp.compute.kubernetes.workflows.nodes import Reported
from myapp.engine.diagnosis import Diagnosis, excerpt
from myapp.engine.state import NodeType, Phase
from myapp.runs.kubernetes.observing import PodState, diagnose
from myapp.runs.models import Shutdown

NO_CONTROLLER = Diagnosis(
    "NoController",
    "its Workflow is in the cluster, but no Argo controller has taken it up",
    "Ask an admin to run `cubeyard cluster check`. The run starts as soon as the controller does.",
)
WORKFLOW_DELETED = Diagnosis(
    "WorkflowDeleted", "its Workflow was deleted from the cluster, and not by Cubeyard", "Retry the run."
)
OLD_PODS = Diagnosis("OldPods", "earlier pods with the names of its own are being removed", "It goes on by itself.")
DATABASE_TROUBLE = Diagnosis("DatabaseUnavailable", "the database did not answer", "It goes on by itself.")
OUTLIVED = Diagnosis("RunEnded", "the run ended before it did", "Retry the run.")
NODES_OFFLOADED = (
    "The Argo controller keeps this Workflow's nodes in a database of its own, so its tasks are no longer followed. "
    "The run still ends when the Workflow does."
)


def stopped(strategy: Shutdown | None) -> Diagnosis:
    cause = f"the run was {'terminated' if strategy == 'Terminate' else 'stopped'}"
    return Diagnosis("Stopped", cause, "Retry the run to go on from where it ended.")


def failure(phase: str, message: str, pod: PodState | None = None, log_tail: bytes = b"") -> Diagnosis | None:
    if why := why_failed(message):
        return Diagnosis(*why)
    unknown = Diagnosis("Failed", f"Argo says: {excerpt(message, 500)}", "Mend what the message names.")
    return diagnose(phase, message, pod, log_tail) or (unknown if message else None)


def failure_to_come(why: Diagnosis) -> Diagnosis:
    """With its default settings the controller takes ten seconds to notice, and longer for a deleted pod."""
    return replace(why, cause=f"Argo has yet to note that {why.cause}")


def wait_without_pod(reported: Reported, run_name: str, pause: str | None) -> Diagnosis | None:
    """`pause` is the duration of a suspend template."""
    phase, message = reported.get("phase", Phase.PENDING), reported.get("message", "")
    if reported["type"] == NodeType.SUSPEND and phase == Phase.RUNNING:
        if duty := duty_of(reported.get("inputs")):
            return Diagnosis(*duty.waiting)
        cause = f"it pauses for {excerpt(pause)}" if pause else "it is suspended until someone resumes it"
        return Diagnosis("Suspended", cause, f"To go on now: cubeyard resume {run_name}")
    return diagnose(phase, message, None) if message else None


def cluster_trouble(cluster: str, problem: str) -> Diagnosis:
    """The cluster's address is for admins."""
    problem = re.sub(r"https?://\S*[^\s:]", "its API server", problem)
    cause = f"cluster {cluster} cannot be used ({excerpt(problem, 400).rstrip('.')})"
    next_step = "It goes on when the cluster is back, and nothing is lost. An admin can run `cubeyard cluster check`."
    return Diagnosis("ClusterUnavailable", cause, next_step)


def storage_trouble(problem: str) -> Diagnosis:
    cause = f"the storage cannot be used ({excerpt(problem, 400).rstrip('.')})"
    return Diagnosis("StorageUnavailable", cause, "It goes on when that is back. An admin can run `cubeyard doctor`.")


def rejection(error: KubeError) -> Diagnosis | None:
    """None if the fault is the cluster's and may pass, as a missing right or CRD does once an admin has mended it."""
    if error.status == 413 or "too large" in error.message:
        cause = "its Workflow is larger than the cluster can store, which is about 1 MB"
        return Diagnosis("TooLarge", cause, "Pass large values as artifacts, and keep long scripts in an image.")
    if error.status in (400, 422) or (error.status == 403 and "denied" in error.message):
        cause = f"the cluster refused its Workflow: {excerpt(error.message, 500)}"
        return Diagnosis("Refused", cause, "Correct the field that the message names.")
    return None


def no_longer_allowed(problem: Problem) -> Diagnosis:
    return Diagnosis("Refused", f"it is no longer allowed on its cluster: {problem.message.rstrip('.')}", problem.fix)


def pinned_namesake(name: str) -> Diagnosis:
    cause = f"a pinned run is also called {name}, and its Workflow stays in the cluster"
    return Diagnosis("NameTaken", cause, "Unpin that run, or stop this one and resubmit it.")


def namesake(name: str) -> Diagnosis:
    """The queue keeps runs' names apart, so this one is no run's, and stays also after its end."""
    cause = f"the project's namespace has another Workflow called {name}, which Cubeyard did not make"
    return Diagnosis("NameTaken", cause, "Ask an admin to delete that, or stop this run and resubmit it.")
