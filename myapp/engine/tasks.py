"""Follows one task on its backend, from queued to ended."""

from dataclasses import replace

from cubeyard.workflow.models import Template
from myapp.engine.actions import Pod, StartTask, StopTask
from myapp.engine.admission import admit, free
from myapp.engine.deadlines import deadlines, earliest, passed
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.engine.events import (
    ContainerChanged,
    Ended,
    Event,
    Granted,
    Held,
    InputsStaged,
    MemberChanged,
    Ready,
    Reported,
    Started,
    Warned,
)
from myapp.engine.execution import Call, Execution, Halt
from myapp.engine.gangs import before_start, gang_of, with_member
from myapp.engine.graph import fnv1a
from myapp.engine.outputs import publish
from myapp.engine.pods import build_pod, container_names
from myapp.engine.scheduler import Steps
from myapp.engine.state import Node, NodeType, Phase

_TEMPLATE_ENDED = Diagnosis("TemplateEnded", "its template ended", "")
_DAEMON_ENDED = Diagnosis(
    "DaemonEnded", "it is a daemon, but ended before its template did", "Keep its program in the foreground."
)


def run_task(run: Execution, call: Call, node_type: NodeType, template: Template) -> Steps[None]:
    node = run.graph.named(call.name)
    slots = run.pod_slots if node_type is NodeType.POD else None
    if (yield from admit(run, call, slots, None, begun=bool(node and node.task_id))):
        node = run.open_node(call, node_type, template)
        try:
            pod = build_pod(run, call, node, template)
            deadlines(node, pod.template)  # a malformed one must be found before there is a process to abandon
            if (gang := gang_of(pod.template)) and node.task_id is None:
                node.gang = before_start(gang)
        except SetupError as error:
            run.fail(node, error.diagnosis)
        else:
            yield from _follow(run, call, node, pod)
    elif node:
        run.turn_away(call, node)
    free(run, call, [slots])


def _follow(run: Execution, call: Call, node: Node, pod: Pod) -> Steps[None]:
    if node.task_id is None:
        number = fnv1a(node.name) if node.id == run.name else node.id.rpartition("-")[2]
        node.task_id = f"{number}-{run.state.attempt}"
        node.logs = dict.fromkeys(container_names(pod.template), 0)
        _add_containers(run, call, node, pod.template)
        run.graph.note("queued", run.now, node)
        run.graph.touch(node)
    task_id, is_daemon = node.task_id, pod.template.get("daemon", False)
    if node.daemoned:
        free(run, call, call.slots)
    halt: Halt | None = None
    started = False
    while True:
        limits = [*deadlines(node, pod.template), *([call.deadline] if call.deadline else [])]
        if halt is None and (halt := _reason_to_stop(run, call, node, limits)):
            run.actions.append(StopTask(task_id, pod))
        elif halt is None and not started:
            run.actions.append(StartTask(task_id, pod))
            started = True
        topics = [call.boundary] if is_daemon else []
        report = yield from run.receive(task_id, None if halt else earliest(limits), *topics)
        if isinstance(report, Ended):
            _end(run, node, report, halt, is_daemon=is_daemon)
            return
        _record(run, call, node, report)


def _reason_to_stop(run: Execution, call: Call, node: Node, limits: list[Halt]) -> Halt | None:
    if call.boundary and call.boundary.ending:  # only daemons are left by then
        return Halt(run.now, "", _TEMPLATE_ENDED)
    if call.boundary and node.daemoned:  # even in a stopped run it serves its template's exit hooks to the end
        return passed(limits, run.now)
    return run.halt(call) or passed(limits, run.now)


def _record(run: Execution, call: Call, node: Node, report: Event | None) -> None:
    pending = node.phase is Phase.PENDING
    match report:
        case Held() if node.address is None:  # a daemon may be held by its readiness probe
            run.graph.wait(node, report.at, report.diagnosis)
        case Granted() if pending:
            run.graph.stop_waiting(node)
            run.graph.note("granted", report.at, node, report.resources)
        case Warned():
            run.warn_once(node, report.text)
        case Reported():
            run.graph.relay(node, report.at, report.number, report.text)
        case InputsStaged() if pending:
            plural = "" if report.artifacts == 1 else "s"
            run.graph.note("staged", report.at, node, f"{report.artifacts} artifact{plural}, {report.size:,} bytes")
        case Started():
            run.graph.start(node, report.at)
        case Ready() if node.address is None:
            run.graph.start(node, report.at)
            run.graph.stop_waiting(node)
            for shown in (node, call.owner) if call.retried and call.owner else (node,):
                shown.address = report.address
                run.graph.touch(shown)
            run.graph.note("ready", report.at, node, report.address)
            free(run, call, call.slots)
        case MemberChanged() if node.gang:
            node.gang = with_member(node.gang, report.member)
            run.graph.touch(node)
        case ContainerChanged():
            container = run.graph.named(f"{node.name}.{report.container}")
            if container and report.phase == "Running":
                run.graph.start(container, report.at)
            elif container and not container.finished:
                run.graph.finish(container, report.at, Phase(report.phase), report.message)


def _end(run: Execution, node: Node, report: Ended, halt: Halt | None, *, is_daemon: bool) -> None:
    phase, message, diagnosis = Phase(report.phase), report.message, report.diagnosis
    # A task may have ended by itself, unnoticed, before anyone asked it to.
    if halt and report.at >= halt.at:
        phase, message, diagnosis = Phase.FAILED, halt.message, halt.diagnosis
        if halt.diagnosis is _TEMPLATE_ENDED:
            phase, diagnosis = Phase.SUCCEEDED, None
        elif node.diagnosis and diagnosis.reason == "TimedOut":
            diagnosis = replace(node.diagnosis, cause=f"{diagnosis.cause} while waiting: {node.diagnosis.cause}")
    elif is_daemon and phase is Phase.SUCCEEDED:
        phase, message, diagnosis = Phase.FAILED, _DAEMON_ENDED.cause, _DAEMON_ENDED
    for container in run.graph.parts(node):
        if container.type is NodeType.CONTAINER and not container.finished:
            run.graph.finish(container, report.at, phase, message)
    node.logs = {**node.logs, **report.log_sizes}
    node.usage = dict(report.usage) if report.usage else None
    publish(run, node, report.outputs)
    run.graph.finish(node, report.at, phase, message, diagnosis)


def _add_containers(run: Execution, call: Call, node: Node, template: Template) -> None:
    for container in template["containerSet"]["containers"] if "containerSet" in template else []:
        before = [run.graph.id_for(f"{node.name}.{name}") for name in container.get("dependencies", [])]
        member = replace(call, name=f"{node.name}.{container['name']}", owner=node, parents=before or [node.id])
        added = run.open_node(member, NodeType.CONTAINER)
        added.boundary_id, added.display_name = node.id, container["name"]
