"""Routes that say what a run should do. They answer once that is stored, not once it has happened."""

from myapp.rest import Call, Router
from myapp.rest.fields import Text
from myapp.runs import deleting, steering
from myapp.runs.api.submitting import ParametersInput
from myapp.runs.presenting import run_view
from myapp.runs.views import RunView

router = Router("Runs")


class ResumeInput(ParametersInput):
    task: Text | None = None
    """The id or name of a suspend step."""


@router.post("/runs/{run}/stop")
def stop_run(call: Call, run: str) -> RunView:
    """End the tasks and run the exit handlers. For developers."""
    return run_view(call.session, steering.stop_run(call.session, call.actor, run))


@router.post("/runs/{run}/terminate")
def terminate_run(call: Call, run: str) -> RunView:
    """End the tasks and the exit handlers. For developers."""
    return run_view(call.session, steering.stop_run(call.session, call.actor, run, "Terminate"))


@router.post("/runs/{run}/suspend")
def suspend_run(call: Call, run: str) -> RunView:
    """Let running tasks end, and start no other. For developers."""
    return run_view(call.session, steering.suspend_run(call.session, call.actor, run))


@router.post("/runs/{run}/resume")
def resume_run(call: Call, run: str, body: ResumeInput) -> RunView:
    """Resume the named step; or the run, if it is suspended; or else every step that waits. For developers."""
    return run_view(call.session, steering.resume_run(call.session, call.actor, run, body.task, body.values()))


@router.post("/runs/{run}/retry")
def retry_run(call: Call, run: str) -> RunView:
    """Run again what failed, and keep what succeeded. For developers."""
    return run_view(call.session, steering.retry_run(call.session, call.actor, run))


@router.delete("/runs/{run}")
def delete_run(call: Call, run: str) -> None:
    """Delete a run with its logs and artifacts. One that has not ended is terminated. For developers."""
    deleting.delete_run(call.session, call.actor, run)
