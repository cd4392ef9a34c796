"""The route that resubmits a run. It is here because a pipeline's run is checked against its version."""

from myapp.pipelines.repeating import check_repetition
from myapp.rest import Call, Router
from myapp.runs.api.submitting import ParametersInput
from myapp.runs.presenting import submitted_view
from myapp.runs.submitting import resubmit_run
from myapp.runs.views import SubmittedRun

router = Router("Runs")


@router.post("/runs/{run}/resubmit", status=201, headers=("Idempotency-Key",))
def resubmit(call: Call, run: str, body: ParametersInput) -> SubmittedRun:
    """Start a new run of the same Workflow, with these parameters changed. For developers.

    Requests with the same `Idempotency-Key` header make one run in a project.
    """
    cipher, key = call.installation.cipher, call.headers.get("idempotency-key")
    with call.installation.database.read() as session:
        repetition = check_repetition(session, cipher, call.actor, run, body.values())
    made = resubmit_run(call.session, cipher, call.actor, repetition, idempotency_key=key)
    return submitted_view(call.session, made)
