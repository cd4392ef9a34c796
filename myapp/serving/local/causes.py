"""Why a replica's workload waits or has ended, in a replica's words."""

from myapp.engine.diagnosis import Diagnosis
from myapp.serving import failures
from myapp.serving.models import Replica
from myapp.workloads.models import Workload

LOST = Diagnosis("Lost", "its record on this machine is gone", "Another takes its place.")
_ENDED = Diagnosis("Ended", "its program ended", "A service's program must keep running. Read its log.")
_CANNOT_LOAD = f"it exited with code {failures.CANNOT_LOAD}"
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
        return failures.not_ready(spec["ready_seconds"])
    if why.reason == "Unhealthy":
        return failures.UNHEALTHY
    is_refusal = why.cause.partition(",")[0] == _CANNOT_LOAD and spec["server"] == "cubeyard"
    if is_refusal and last_line and not workload.ready_at:
        return failures.model_not_loaded(last_line)
    return why


def is_own_fault(row: Replica, why: Diagnosis) -> bool:
    """One that is killed before it was ever ready most likely needs more memory than the machine has."""
    return why.reason not in _NOT_OWN_FAULTS and not (row.ready_at and why.reason in _FROM_OUTSIDE)


def _diagnosis(workload: Workload) -> Diagnosis | None:
    """Its cause reads "The replica failed: CLAUSE."."""
    if not (workload.reason and workload.cause):
        return None
    return Diagnosis(workload.reason, workload.cause.partition(": ")[2].removesuffix("."), workload.next_step or "")
