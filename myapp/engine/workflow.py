"""The run as a whole: its locks and deadline, the entry point, hooks, the exit handler and the final phase."""

import json

from cubeyard.workflow.expressions import go_json
from cubeyard.workflow.models import WorkflowStep
from myapp.engine.actions import AcquireLocks, ReleaseLocks
from myapp.engine.admission import locks_of, while_suspended
from myapp.engine.deadlines import timed_out
from myapp.engine.diagnosis import SetupError
from myapp.engine.events import LocksAnswered
from myapp.engine.execution import STEERING, Call, Execution, Halt
from myapp.engine.hooks import Hooks, exit_hook, lifecycle_hooks
from myapp.engine.pods import pod_name
from myapp.engine.scheduler import Steps, Wait
from myapp.engine.scope import Scope
from myapp.engine.state import PASSED_OVER, Node, Phase
from myapp.engine.values import in_words, seconds, timestamp

WHOLE_RUN = ""
"""The holder of the spec's own locks."""


def run_workflow(run: Execution) -> Steps[None]:
    step = WorkflowStep(name="", template=run.spec.get("entrypoint", ""), arguments=run.spec.get("arguments", {}))
    call = Call(run.name, step, run.catalog.own)
    try:
        if run.state.phase is Phase.RUNNING or (yield from _start(run, call)):
            yield from _run_templates(run, call)
        _conclude(run, call)
    except SetupError as error:
        run.graph.end_run(run.now, Phase.ERROR, error.diagnosis.cause, error.diagnosis)
    if "synchronization" in run.spec:
        run.actions.append(ReleaseLocks(WHOLE_RUN))


def _start(run: Execution, call: Call) -> Steps[bool]:
    state = run.state
    if "synchronization" in run.spec:
        run.actions.append(AcquireLocks(WHOLE_RUN, locks_of(run.spec["synchronization"])))
        while not run.halt(call):
            answer = yield from run.receive(WHOLE_RUN)
            if not isinstance(answer, LocksAnswered):
                continue
            if answer.diagnosis is None:
                break
            if answer.outcome == "refused":
                raise SetupError.of(answer.diagnosis)
            if answer.diagnosis != state.diagnosis:
                state.message, state.diagnosis = answer.diagnosis.cause, answer.diagnosis
                run.graph.explain(run.now, None, answer.diagnosis)
    if run.halt(call):
        return False
    state.phase, state.message, state.diagnosis, state.started_at = Phase.RUNNING, "", None, run.now
    run.graph.note("started", run.now, None)
    return True


def _run_templates(run: Execution, call: Call) -> Steps[None]:
    variables = run.variables["workflow"]
    variables["status"] = str(Phase.RUNNING)
    if "activeDeadlineSeconds" in run.spec:
        run.scheduler.spawn(_keep_deadline(run))

    def scope_with(root: Node) -> Scope:
        variables["status"] = str(Phase.SUCCEEDED if root.phase in PASSED_OVER else root.phase)
        variables["failures"] = _failures(run)
        return run.scope(root.name, {})

    hooks = Hooks(run, call, scope_with)
    entry = run.start(call)
    yield from hooks.watch(entry, lifecycle_hooks(run.spec))
    root = run.graph.named(run.name)
    # As in Argo, an entry point that cannot be set up gets no exit handler, and the handler's expression is not read.
    if root and not root.is_setup_fault and (handler := exit_hook(run.spec)):
        yield from hooks.exit({**handler, "expression": ""})
    yield from while_suspended(run, call)


def _keep_deadline(run: Execution) -> Steps[None]:
    span = seconds(run.spec["activeDeadlineSeconds"], "activeDeadlineSeconds")
    diagnosis = timed_out("activeDeadlineSeconds", in_words(span), "the run")
    run.deadline = Halt((run.state.started_at or run.now) + span, "Step exceeded its deadline", diagnosis)
    yield Wait(until=run.deadline.at)
    run.scheduler.signal(STEERING)


def _conclude(run: Execution, call: Call) -> None:
    root, handler, halt = run.graph.named(run.name), run.graph.named(f"{run.name}.onExit"), run.halt(call)
    failed = next((node for node in (root, handler) if node and node.unsuccessful), None)
    if halt and (root is None or (root.unsuccessful and run.state.shutdown)):
        run.graph.end_run(run.now, Phase.FAILED, halt.message, halt.diagnosis)
    elif failed:
        run.state.culprit_id = failed.culprit_id or failed.id
        run.graph.end_run(run.now, failed.phase, failed.message, failed.diagnosis)
    else:
        run.graph.end_run(run.now, Phase.SUCCEEDED)


def _failures(run: Execution) -> str:
    """A JSON list inside a JSON string, as Argo has it."""
    rows = []
    for node in run.graph:
        if node.unsuccessful:
            template = node.template_ref["template"] if node.template_ref else node.template_name or ""
            fields = {
                "displayName": node.display_name,
                "message": node.message,
                "templateName": template,
                "phase": str(node.phase),
                "podName": pod_name(run, node.name, {"name": template}),
                "finishedAt": timestamp(node.finished_at or run.now),
            }
            rows.append("{" + ",".join(f'"{key}":{go_json(value)}' for key, value in fields.items()) + "}")
    return json.dumps(f"[{','.join(rows)}]" if rows else "null", ensure_ascii=False)
