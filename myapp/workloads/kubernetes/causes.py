"""What only workloads meet on a cluster, and a task's causes in a workload's words."""

import re
from dataclasses import replace

from myapp.compute.kubernetes.causes.evidence import quoted
from myapp.compute.kubernetes.causes.refusals import explain_refusal
from myapp.compute.kubernetes.client import KubeError
from myapp.engine.diagnosis import Diagnosis
from myapp.workloads.kubernetes.names import Start

NAME_TAKEN = Diagnosis("NameTaken", "another pod has the name that its own needs", "Start it again.")
GRANT_RIGHTS = "An admin can upgrade the chart, or apply what `cubeyard cluster rbac` prints."

_LACKING_RIGHT = re.compile(r'cannot (\w+) resource "([^"]+)"')
_FOR_A_WORKLOAD = {
    "The task is not at fault. Retry the run, or give the template a `retryStrategy` with `retryPolicy: Always`.": (
        "Start it again."
    ),
    "Raise `resources.limits.memory`": "Give it more memory",
    "Set `resources.requests.memory` to what it needs": "Give it the memory that it needs",
    "the task goes on": "it goes on",
    "Check the task's ": "Check its ",
    "Change that in the task": "Change that",
    "other tasks of the project": "other pods of the project",
}


def reworded(why: Diagnosis, start: Start) -> Diagnosis:
    next_step = why.next_step
    for old, new in _FOR_A_WORKLOAD.items():
        next_step = next_step.replace(old, new)
    return replace(why, cause=start.copies.restored(why.cause), next_step=start.copies.restored(next_step))


def lacking_right(error: KubeError) -> str | None:
    """Such as "create services"."""
    lacking = _LACKING_RIGHT.search(error.message) if error.status == 403 else None
    return f"{lacking[1]} {lacking[2]}" if lacking else None


def refusal(error: KubeError, cluster: str) -> Diagnosis | None:
    """Why what was to be created never will be. None if another try may succeed."""
    if error.is_passing or error.status in (401, 404, 409) or "is being terminated" in error.message:
        return None
    if right := lacking_right(error):
        return Diagnosis("RightsMissing", f"Cubeyard may not {right} in the cluster `{cluster}`", GRANT_RIGHTS)
    why = explain_refusal(error.message)
    if why and why.reason == "Quota":
        return None
    return why or Diagnosis("Refused", f"Kubernetes refuses it: {quoted(error.message)}", "Show this to an admin.")


def obstacle(error: KubeError | OSError, cluster: str) -> Diagnosis:
    """Why it waits for another try."""
    if isinstance(error, OSError):
        cause = f"its files cannot be made ready: {quoted(error.strerror or str(error))}"
        return Diagnosis("StorageUnavailable", cause, "Ask an admin to check the storage and the workspaces' volume.")
    if why := error.status and explain_refusal(error.message):
        return why
    fault = "does not take Cubeyard's requests" if error.status else "cannot be reached"
    next_step = f"It goes on once that is mended. An admin can run `cubeyard cluster check`. {quoted(error.message)}."
    return Diagnosis("ClusterUnavailable", f"the cluster `{cluster}` {fault}", next_step)
