"""Why a replica's workload waits or has ended, in a replica's words."""

from datetime import timedelta

from myapp.compute.kubernetes.causes.evidence import quoted
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.values import in_words
from myapp.serving.models import Replica
from myapp.workloads.models import Workload

LOST = Diagnosis("Lost", "its record on this machine is gone", "Another takes its place.")
_ENDED = Diagnosis("Ended", "its program ended", "A service's program must keep running. Read its log.")
_CANNOT_LOAD = "it exited with code 2"  # the model server's refusal
_FROM_OUTSIDE = ("Killed", "Terminated")
_NOT_OWN_FAULTS = ("Lost", "TaskLost", "LauncherFailed", "ModelUnreachable")
_CHANGE_THE_PORT = "Replicas share this machine's ports. Let it listen on $PORT, or deploy it with another `port`."


def why_waiting(workload: Workload) -> Diagnosis | None:
    why = _diagnosis(workload) if workload.phase != "Stopping" else None
    return Diagnosis(why.reason, why.cause, _CHANGE_THE_PORT) if why and why.reason == "PortInUse" else why


def why_ended(row: Replica, workload: Workload) -> Diagnosis:
    spec, why = row.revision.spec, _diagnosis(workload)
    last_line = (workload.log_tail or "").strip().rpartition("\n")[2]
    if why is None:
        if spec["server"] != "cubeyard":
            return _ENDED
        return Diagnosis("Terminated", "something outside the platform told it to end", LOST.next_step)
    if why.reason == "NeverReady":
        next_step = "Read its log, and check its port and `ready_path`. If it is only slow, raise `ready_seconds`."
        patience = in_words(timedelta(seconds=spec["ready_seconds"]))
        return Diagnosis("NotReady", f"it was not ready within {patience}", next_step)
    if why.reason == "Unhealthy":
        return Diagnosis(why.reason, "it stopped answering that it is ready, and was ended", "Read its log.")
    is_refusal = why.cause.partition(",")[0] == _CANNOT_LOAD and spec["server"] == "cubeyard"
    if is_refusal and last_line and not workload.ready_at:
        return Diagnosis("ModelNotLoaded", f"its model could not be loaded: {quoted(last_line)}", "Read its log.")
    return why


def is_own_fault(row: Replica, why: Diagnosis) -> bool:
    """One that is killed before it was ever ready most likely needs more memory than the machine has."""
    return why.reason not in _NOT_OWN_FAULTS and not (row.ready_at and why.reason in _FROM_OUTSIDE)


def _diagnosis(workload: Workload) -> Diagnosis | None:
    """Its cause reads "The replica failed: CLAUSE."."""
    if not (workload.reason and workload.cause):
        return None
    return Diagnosis(workload.reason, workload.cause.partition(": ")[2].removesuffix("."), workload.next_step or "")
