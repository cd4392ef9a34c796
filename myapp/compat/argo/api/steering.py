"""Routes that steer a Workflow. Each answers once the wish is stored, as Argo does."""

from typing import Literal

from pydantic import Json as JsonText

from myapp.compat.argo.api.workflows import WORKFLOW
from myapp.compat.argo.dialect import ARGO, Json
from myapp.compat.argo.finding import once_stored, require_workflow
from myapp.compat.argo.inputs import ArgoInput, pairs
from myapp.compat.argo.selectors import field_terms, matches
from myapp.compat.argo.submitting import check_repetition, create_workflow
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, UnsupportedError
from myapp.rest import Call, Router
from myapp.rest.fields import Text
from myapp.runs import steering
from myapp.runs.models import Run, RunNode

router = Router("Argo", ARGO)
_CANNOT_FAIL = "A waiting step cannot be made to fail. Stop the whole workflow, or resume the step with an output."


class NodesInput(ArgoInput):
    node_field_selector: str = ""


class SetInput(NodesInput):
    phase: str = ""
    output_parameters: JsonText[dict[Text, Text]] | Literal[""] = ""


class RetryInput(NodesInput):
    restart_successful: bool = False
    parameters: list[str] | None = None

    def refuse_what_is_unsupported(self) -> None:
        if self.parameters:
            raise UnsupportedError("A retry keeps the workflow's parameters. Resubmit it to give others.")
        if self.restart_successful and self.node_field_selector:
            raise UnsupportedError("A retry keeps every task that succeeded. Resubmit the workflow to run them again.")


class ResubmitInput(ArgoInput):
    memoized: bool = False
    parameters: list[str] | None = None

    def values(self) -> dict[str, str]:
        if self.memoized:
            raise UnsupportedError("A resubmission runs every task anew. Retry the workflow to keep what succeeded.")
        return pairs(self.parameters, "parameter")


@router.put(WORKFLOW + "/stop")
def stop_workflow(call: Call, project: str, name: str, body: NodesInput) -> Json:
    run = _steered(call, project, name)
    if body.node_field_selector:
        raise UnsupportedError(_CANNOT_FAIL)
    return once_stored(call, steering.stop_run(call.session, call.actor, run.uid))


@router.put(WORKFLOW + "/terminate")
def terminate_workflow(call: Call, project: str, name: str) -> Json:
    run = _steered(call, project, name)
    return once_stored(call, steering.stop_run(call.session, call.actor, run.uid, "Terminate"))


@router.put(WORKFLOW + "/suspend")
def suspend_workflow(call: Call, project: str, name: str) -> Json:
    return once_stored(call, steering.suspend_run(call.session, call.actor, _steered(call, project, name).uid))


@router.put(WORKFLOW + "/resume")
def resume_workflow(call: Call, project: str, name: str, body: NodesInput) -> Json:
    """Without a selector it resumes the Workflow and all its waiting steps, of which there may be none."""
    run = _steered(call, project, name)
    if body.node_field_selector:
        steps = _selected_steps(call, run, body.node_field_selector)
    else:
        steps = steering.waiting_steps(call.session, run)
        if run.suspended and not run.finished_at:
            steering.resume_run(call.session, call.actor, run.uid)
    for step in steps:
        steering.resume_run(call.session, call.actor, run.uid, step.node_id)
    return once_stored(call, run)


@router.put(WORKFLOW + "/set")
def set_workflow(call: Call, project: str, name: str, body: SetInput) -> Json:
    """Give waiting steps their outputs, and with the phase Succeeded, resume them."""
    run, values = _steered(call, project, name), body.output_parameters or {}
    if body.phase in ("Failed", "Error"):
        raise UnsupportedError(_CANNOT_FAIL)
    if body.phase not in ("", "Succeeded"):
        raise InvalidInputError(f"A step cannot be set to the phase {excerpt(body.phase)!r}. Give Succeeded, or none.")
    if not body.node_field_selector:
        raise InvalidInputError("Only steps that wait can be set. Choose them with nodeFieldSelector.")
    if not (values or body.phase):
        raise UnsupportedError("A step's message cannot be set. Give outputParameters, or the phase Succeeded.")
    act = steering.resume_run if body.phase else steering.supply_outputs
    for step in _selected_steps(call, run, body.node_field_selector):
        act(call.session, call.actor, run.uid, step.node_id, values)
    return once_stored(call, run)


@router.put(WORKFLOW + "/retry")
def retry_workflow(call: Call, project: str, name: str, body: RetryInput) -> Json:
    run = _steered(call, project, name)
    body.refuse_what_is_unsupported()
    return once_stored(call, steering.retry_run(call.session, call.actor, run.uid))


@router.put(WORKFLOW + "/resubmit")
def resubmit_workflow(call: Call, project: str, name: str, body: ResubmitInput) -> Json:
    with call.installation.database.read() as session:  # checking is slow, and must not hold the write lock
        earlier = require_workflow(session, call.actor, project, name, "developer")
        checked = check_repetition(call, session, earlier, body.values())
    return create_workflow(call, checked)


def _steered(call: Call, project: str, name: str) -> Run:
    return require_workflow(call.session, call.actor, project, name, "developer")


def _selected_steps(call: Call, run: Run, selector: str) -> list[RunNode]:
    terms, waiting = field_terms(selector), steering.waiting_steps(call.session, run)
    if steps := [step for step in waiting if matches(terms, _fields_of(step))]:
        return steps
    names = ", ".join(step.display_name for step in waiting[:10]) or "none"
    raise InvalidInputError(f"No waiting step matches {excerpt(selector)!r}. Those that wait are: {names}.")


def _fields_of(node: RunNode) -> dict[str, str]:
    reference, inputs = node.details.get("template_ref", {}), node.details.get("inputs", {}).get("parameters", [])
    return {
        "id": node.node_id,
        "name": node.name,
        "displayName": node.display_name,
        "phase": node.phase,
        "templateName": reference.get("template") or node.details.get("template_name", ""),
        **{f"templateRef.{key}": reference[key] for key in ("name", "template") if key in reference},
        **{f"inputs.parameters.{each['name']}.value": each.get("value", "") for each in inputs},
    }
