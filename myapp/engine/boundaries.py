"""What steps and DAG templates have in common: running their members, and ending."""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from cubeyard.workflow.models import Template, WorkflowStep
from myapp.engine.binding import input_variables
from myapp.engine.catalog import Found
from myapp.engine.diagnosis import SetupError
from myapp.engine.execution import Boundary, Call, Execution
from myapp.engine.hooks import Hooks, exit_hook, lifecycle_hooks, steps_read
from myapp.engine.loops import collect, is_loop
from myapp.engine.outputs import node_variables, publish, skipped_outputs, template_outputs
from myapp.engine.planning import Member
from myapp.engine.scheduler import Slots, Steps, join
from myapp.engine.scope import Branch, Scope
from myapp.engine.state import PASSED_OVER, Node, NodeType, Phase

FAIL_FAST = "template has failed or errored children and failFast enabled"
_GROUPS = (NodeType.STEP_GROUP, NodeType.TASK_GROUP)


def open_boundary(run: Execution, call: Call, found: Found, template: Template, node_type: NodeType) -> Boundary:
    node = run.open_node(call, node_type, template)
    run.graph.start(node, run.now)
    variables = {"inputs": input_variables(template.get("inputs", {})), _siblings_name(node): {}}
    slots = Slots(template["parallelism"]) if template.get("parallelism", 0) > 0 else None
    boundary = Boundary(node, call, found, variables, slots, template.get("failFast", False))
    if boundary.fail_fast:
        parts = run.graph.parts(node)
        members = (each for part in parts for each in (run.graph.parts(part) if part.type in _GROUPS else [part]))
        boundary.failure = next((each for each in members if each.unsuccessful and not each.hooked), None)
    return boundary


def siblings(boundary: Boundary) -> dict[str, Any]:
    """The variables under `steps` or `tasks`."""
    found: dict[str, Any] = boundary.variables[_siblings_name(boundary.node)]
    return found


def call_within(boundary: Boundary, name: str, step: WorkflowStep, owner: Node, parents: list[str]) -> Call:
    outer = boundary.call
    source, depth = boundary.found.source, outer.depth + 1
    return Call(name, step, source, boundary, owner, parents, depth=depth, exit_handler=outer.exit_handler)


def run_member(run: Execution, call: Call, member: Member, *, lifecycle: bool = True) -> Steps[None]:
    """One step, task or item with its hooks. Returns when they have ended, or when it is a ready daemon."""
    call = replace(call, step=member.step, absent=member.absent, slots=[])
    stopped = run.halt(call) or (call.boundary and call.boundary.failure)
    if not run.graph.named(call.name) and not stopped:
        if member.fault:
            run.fail(run.open_node(call, NodeType.SKIPPED), member.fault)
        elif member.skipped:
            run.graph.finish(run.open_node(call, NodeType.SKIPPED), run.now, Phase.SKIPPED, member.skipped)
    yield from with_hooks(run, call, run.run_call(run, call), lifecycle=lifecycle)


def with_hooks(run: Execution, call: Call, work: Steps[None], *, lifecycle: bool = True) -> Steps[None]:
    boundary = call.boundary
    assert boundary
    assert call.owner
    # A step's hooks may read the status of any step of its group, and of a loop's item under the item's full name.
    group = f"{call.owner.name}."
    neighbours = steps_read(call.step) if call.owner.type is NodeType.STEP_GROUP else []

    def scope_with(node: Node) -> Scope:
        beside = {name: {"status": str(each.phase)} for name in neighbours if (each := run.graph.named(group + name))}
        visible = ChainMap({call.step["name"]: _seen_by_hooks(run, call, node)}, siblings(boundary), beside)
        return run.scope(node.name, {**boundary.variables, _siblings_name(boundary.node): visible})

    routine = run.scheduler.spawn(work)
    boundary.routines.append(routine)
    hooks = Hooks(run, call, scope_with)
    watched = lifecycle_hooks(call.step) if lifecycle else {}
    yield from hooks.watch(routine, watched, [group + name for name in neighbours])
    yield from hooks.exit(exit_hook(call.step))
    if hooks.faults:
        boundary.failure = boundary.failure or hooks.faults[0]


def _seen_by_hooks(run: Execution, call: Call, node: Node) -> dict[str, Any]:
    """A parameter that a task failed to write is empty, so that its hooks can run all the same."""
    variables = node_variables(run, node)
    if node.unsuccessful and "exitCode" in variables:
        declared = run.catalog.find(call.step, call.source).template.get("outputs", {})
        for parameter in declared.get("parameters", []):
            variables["outputs"]["parameters"].setdefault(parameter["name"], "")
    return variables


def remember(run: Execution, boundary: Boundary, step: WorkflowStep, node: Node, items: list[Node] | None) -> None:
    """Let later steps read this one. For a loop, `node` is its group."""
    variables = node_variables(run, node)
    if items is not None or node.phase in PASSED_OVER:
        try:
            template = run.catalog.find(step, boundary.found.source).template
        except SetupError:
            template = {}  # its name is made of an item
        if items is not None:
            declared = (each["name"] for each in template.get("outputs", {}).get("parameters", []))
            variables["outputs"] = collect(items, declared)
        else:
            variables["outputs"] = skipped_outputs(template, with_artifacts=boundary.node.type is NodeType.STEPS)
            if is_loop(step) and node.phase is Phase.SKIPPED:
                nothing = Branch(lambda: "[]", variables["outputs"]["parameters"])
                variables["outputs"] |= {"result": "[]", "parameters": nothing}
    siblings(boundary)[step["name"]] = variables


def tolerates(step: WorkflowStep, phase: Phase) -> bool:
    tolerated = step.get("continueOn", {})
    return tolerated.get("failed", False) if phase is Phase.FAILED else tolerated.get("error", False)


def stop_daemons(run: Execution, boundary: Boundary) -> Steps[None]:
    """A node ends only when nothing below it runs, so that a restart need not look below one that has ended."""
    boundary.ending = True
    run.scheduler.signal(boundary)
    yield from join(boundary.routines)


def succeed(run: Execution, boundary: Boundary, template: Template) -> None:
    publish(run, boundary.node, template_outputs(template, run.scope(boundary.node.name, boundary.variables)))
    run.graph.finish(boundary.node, run.now, Phase.SUCCEEDED)


def cut_short(run: Execution, boundary: Boundary, node: Node, members: Iterable[Node | None]) -> bool:
    """End a template or group that was stopped, or that `failFast` or a faulty member ended. False if none did."""
    if failure := boundary.failure:
        fail_fast = boundary.fail_fast and not failure.is_setup_fault
        faulty = failure.is_setup_fault and node.type is not NodeType.STEPS
        message = FAIL_FAST if fail_fast else f"{failure.display_name} could not be set up: {failure.message}"
        run.graph.blame(node, run.now, Phase.ERROR if faulty else Phase.FAILED, message, failure)
        return True
    halt = run.halt(boundary.call) or boundary.halt
    if halt and any(member is None or member.unsuccessful for member in members):
        run.interrupt(node, halt)
        return True
    return False


def _siblings_name(node: Node) -> str:
    return "tasks" if node.type is NodeType.DAG else "steps"
