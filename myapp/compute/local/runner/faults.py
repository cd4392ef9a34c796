"""Why a task could not be prepared, started or saved."""

from typing import Literal, TypedDict


class Fault(TypedDict):
    phase: Literal["Failed", "Error"]
    message: str
    reason: str
    cause: str
    next_step: str


class TaskError(Exception):
    """The fields are those of `Diagnosis`. `message` is for the node, where Argo has its own words."""

    def __init__(
        self, reason: str, cause: str, next_step: str, *, message: str = "", phase: Literal["Failed", "Error"] = "Error"
    ) -> None:
        super().__init__(cause)
        self.fault = Fault(phase=phase, message=message or cause, reason=reason, cause=cause, next_step=next_step)


def stopped_before_start() -> TaskError:
    return TaskError("Stopped", "it was stopped before it started", "Retry the run to execute it.", phase="Failed")


def machine_fault(doing: str, error: OSError) -> TaskError:
    return TaskError(
        "MachineFault",
        f"the machine could not {doing}: {error}",
        "Check the path, its permissions and the free disk space, then retry the run.",
    )


def internal_fault(error: Exception) -> TaskError:
    return TaskError(
        "InternalError",
        f"the local backend met an unexpected {type(error).__name__}: {error}",
        "Retry the run. If it happens again, report it with the workflow.",
    )
