"""Steps templates: groups that run one after another, each with steps that run side by side."""

from cubeyard.workflow.models import Template, WorkflowStep
from myapp.engine.boundaries import (
    call_within,
    cut_short,
    open_boundary,
    remember,
    run_member,
    stop_daemons,
    succeed,
    tolerates,
)
from myapp.engine.catalog import Found
from myapp.engine.diagnosis import SetupError
from myapp.engine.execution import STEERING, Boundary, Call, Execution
from myapp.engine.planning import Member, Plan, plan
from myapp.engine.scheduler import Steps, Wait, join
from myapp.engine.state import Node, NodeType, Phase


def run_steps(run: Execution, call: Call, found: Found, template: Template) -> Steps[None]:
    boundary = open_boundary(run, call, found, template, NodeType.STEPS)
    node = group = boundary.node
    parents = [node.id]
    try:
        for index, steps in enumerate(template["steps"]):
            opening = call_within(boundary, f"{node.name}[{index}]", WorkflowStep(name=""), node, parents)
            if boundary.dead_daemon and not run.graph.named(opening.name):
                break
            group = run.open_node(opening, NodeType.STEP_GROUP)
            run.graph.link(group, parents)
            run.graph.start(group, run.now)
            yield from _run_group(run, boundary, group, steps)
            parents = [end for member in run.graph.parts(group) for end in run.graph.outbound(member)]
            node.outbound = parents
            if group.unsuccessful:
                break
            parents = parents or [group.id]
    except SetupError:
        yield from stop_daemons(run, boundary)
        raise
    yield from stop_daemons(run, boundary)
    if daemon := boundary.dead_daemon:
        run.graph.blame(node, run.now, Phase.FAILED, f"child '{daemon.id}' failed", daemon)
    elif group.unsuccessful:
        run.graph.blame(node, run.now, Phase.FAILED, group.message, group)
    else:
        succeed(run, boundary, template)


def _run_group(run: Execution, boundary: Boundary, group: Node, steps: list[WorkflowStep]) -> Steps[None]:
    """A group that ended before a restart is gone through again, for its outputs and its daemons."""
    if group.unsuccessful:
        boundary.failure = group  # nothing new may start
    scope = run.scope(group.name, boundary.variables)
    try:
        plans = [plan(step, scope, group.loop_items.get(step["name"])) for step in steps]
    except SetupError as error:
        if group.phase is Phase.SUCCEEDED:
            raise
        if not group.finished:
            run.fail(group, error.diagnosis)
        return
    items = {step["name"]: each.items for step, each in zip(steps, plans, strict=True) if each.items}
    if items != group.loop_items:
        group.loop_items = items
        run.graph.touch(group)
    members = {}
    for member in (member for each in plans for member in each.members):
        members[_name(group, member)] = member
        if member.fault:
            break  # the group fails there, so what comes after it never starts
    yield from join([run.scheduler.spawn(_run_step(run, boundary, group, member)) for member in members.values()])
    if not group.finished:
        _end_group(run, boundary, group, members)
    if not group.unsuccessful:
        for step, each in zip(steps, plans, strict=True):
            _remember(run, boundary, group, step, each)
        for name, member in members.items():
            if (node := run.graph.named(name)) and not node.finished:
                boundary.routines.append(run.scheduler.spawn(_watch_daemon(run, boundary, node, member.step)))
            elif node:
                yield from _watch_daemon(run, boundary, node, member.step)  # it may have died before a restart


def _watch_daemon(run: Execution, boundary: Boundary, node: Node, step: WorkflowStep) -> Steps[None]:
    """A daemon that dies after its group has succeeded still fails the template."""
    while not node.finished:
        yield Wait((node.name,))
    if node.unsuccessful and not tolerates(step, node.phase) and not boundary.dead_daemon:
        boundary.dead_daemon = node
        run.scheduler.signal(STEERING)


def _run_step(run: Execution, boundary: Boundary, group: Node, member: Member) -> Steps[None]:
    name = _name(group, member)
    call = call_within(boundary, name, member.step, group, [group.id])
    yield from run_member(run, call, member, lifecycle=not member.skipped)  # a DAG's skipped task does fire its hooks
    if (node := run.graph.named(name)) and node.is_setup_fault:
        boundary.failure = boundary.failure or node


def _end_group(run: Execution, boundary: Boundary, group: Node, members: dict[str, Member]) -> None:
    nodes = [run.graph.named(name) for name in members]
    if cut_short(run, boundary, group, nodes):
        return
    for node, member in zip(nodes, members.values(), strict=True):
        if node and node.unsuccessful and not tolerates(member.step, node.phase):
            run.graph.blame(group, run.now, Phase.FAILED, f"child '{node.id}' failed", node)
            return
    run.graph.finish(group, run.now, Phase.SUCCEEDED)


def _remember(run: Execution, boundary: Boundary, group: Node, step: WorkflowStep, planned: Plan) -> None:
    nodes = [node for member in planned.members if (node := run.graph.named(_name(group, member)))]
    if planned.items:
        remember(run, boundary, step, group, nodes)
    elif nodes:
        remember(run, boundary, step, nodes[0], None)


def _name(group: Node, member: Member) -> str:
    return f"{group.name}.{member.step['name']}{member.suffix}"
