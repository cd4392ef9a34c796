"""One call of a template, from waiting for its turn to giving back what it held."""

from typing import Any

from cubeyard.workflow.models import Template
from myapp.engine.actions import ReleaseLocks
from myapp.engine.admission import acquire, admit, check_cache_key, free, recall, save
from myapp.engine.binding import bind_inputs, fill
from myapp.engine.catalog import Found
from myapp.engine.dag import run_dag
from myapp.engine.diagnosis import SetupError
from myapp.engine.execution import Call, Execution
from myapp.engine.pods import pod_name
from myapp.engine.retries import run_attempts
from myapp.engine.scheduler import Steps
from myapp.engine.state import NodeType, Phase
from myapp.engine.steps import run_steps
from myapp.engine.substitution import substitute
from myapp.engine.suspension import run_suspend
from myapp.engine.tasks import run_task

MAX_DEPTH = 100

_NODE_TYPES = {
    "container": NodeType.POD,
    "script": NodeType.POD,
    "containerSet": NodeType.POD,
    "resource": NodeType.POD,
    "dag": NodeType.DAG,
    "steps": NodeType.STEPS,
    "suspend": NodeType.SUSPEND,
    "http": NodeType.HTTP,
}
_COUNTED = (NodeType.POD, NodeType.DAG, NodeType.STEPS)
"""What a template's `parallelism` counts."""


def run_call(run: Execution, call: Call) -> Steps[None]:
    """When this returns, the call's node has ended. There is none if the run or template ended before its turn."""
    node, boundary = run.graph.named(call.name), call.boundary
    if node:
        run.graph.link(node, call.parents)
        if node.finished:
            return
    slots = boundary.slots if boundary else None
    if (yield from admit(run, call, slots, boundary.node if boundary else None, begun=node is not None)):
        try:
            yield from _prepare_and_run(run, call)
        except SetupError as error:
            run.fail(run.open_node(call, NodeType.SKIPPED), error.diagnosis)
    node = run.graph.named(call.name)
    if node and boundary and boundary.fail_fast and node.unsuccessful:
        boundary.failure = boundary.failure or node
    if node:
        save(run, node)
    free(run, call, call.slots)


def _prepare_and_run(run: Execution, call: Call) -> Steps[None]:
    if call.depth >= MAX_DEPTH:
        raise SetupError(
            "RecursionTooDeep",
            f"Maximum recursion depth exceeded: templates call each other {MAX_DEPTH} deep",
            "Give the recursion a `when` that ends it.",
        )
    found = run.catalog.find(call.step, call.source)
    body_type = _node_type(found.template)
    if body_type not in _COUNTED:
        free(run, call, call.slots)
    retry_strategy = found.template.get("retryStrategy", run.spec.get("retryStrategy"))
    template = _bound(run, call, found.template, names_pod=retry_strategy is None)

    def run_attempt(attempt: Call, variables: dict[str, Any]) -> Steps[None]:
        scope = run.scope(attempt.name, {**variables, "pod": {"name": pod_name(run, attempt.name, template)}})
        return _run_body(run, attempt, found, fill(template, substitute(template.get("inputs", {}), scope), scope))

    if retry_strategy is None and "synchronization" not in template and "memoize" not in template:
        yield from _run_body(run, call, found, template)
        return
    check_cache_key(template)
    node = run.open_node(call, body_type if retry_strategy is None else NodeType.RETRY, template)
    try:
        if node.phase is Phase.PENDING and node.task_id is None:
            if "synchronization" in template and not (yield from acquire(run, call, node, template)):
                return
            if "memoize" in template and node.memoization is None and (yield from recall(run, node, template)):
                return
        if retry_strategy is None:
            yield from _run_body(run, call, found, template)
        else:
            yield from run_attempts(run, call, node, template.get("retryStrategy", retry_strategy), run_attempt)
    finally:
        if "synchronization" in template:
            run.actions.append(ReleaseLocks(node.id))


def _run_body(run: Execution, call: Call, found: Found, template: Template) -> Steps[None]:
    match node_type := _node_type(template):
        case NodeType.DAG:
            return run_dag(run, call, found, template)
        case NodeType.STEPS:
            return run_steps(run, call, found, template)
        case NodeType.SUSPEND:
            return run_suspend(run, call, template)
    return run_task(run, call, node_type, template)


def _node_type(template: Template) -> NodeType:
    for field, node_type in _NODE_TYPES.items():
        if field in template:
            return node_type
    cause = f"template `{template.get('name', '')}` is of a type that needs a Kubernetes cluster"
    raise SetupError("UnsupportedTemplate", cause, "Use a container, script, steps, DAG, suspend or HTTP template.")


def _bound(run: Execution, call: Call, template: Template, *, names_pod: bool) -> Template:
    variables: dict[str, Any] = {"node": {"name": call.name}}
    if names_pod and _node_type(template) is NodeType.POD:
        variables["pod"] = {"name": pod_name(run, call.name, template)}
    siblings = "tasks" if call.boundary and call.boundary.node.type is NodeType.DAG else "steps"
    variables[siblings] = {"name": call.step["name"] and call.short_name}
    scope = run.scope(call.name, variables)
    node = run.graph.named(call.name)
    inputs = node.inputs if node and node.inputs else bind_inputs(template, call, scope, run.config_maps)
    return fill(template, inputs, scope)
