"""Brings a run's graph in line with what Argo and the pods report. What has ended here is never reopened."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cubeyard.workflow.models import Template
from myapp.compute.kubernetes.workflows.nodes import Reported, ReportedNodes, moment
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.graph import Graph
from myapp.engine.state import ACTIVE, PASSED_OVER, TASK_TYPES, UNSUCCESSFUL, Node, NodeType, Phase, RunState
from myapp.runs.kubernetes import wording
from myapp.runs.kubernetes.observing import AGENT, PodState

_POD_LAG = timedelta(seconds=5)
"""How far the watch of pods may trail that of Workflows."""
_LONGEST_DRAIN = timedelta(minutes=3)
_UNTIL_RELEASED = datetime.max.replace(tzinfo=UTC)


class TaskLogs(NamedTuple):
    sizes: Callable[[str], dict[str, int] | None]
    """For a pod's UID, the size of each container's log once they are all whole."""
    tail: Callable[[str, str], bytes]
    events: Callable[[str], list[str]] = lambda _: []


@dataclass
class Sighting:
    nodes: ReportedNodes
    now: datetime
    completed: bool
    """The controller has finished with the Workflow."""
    pods: Mapping[str, PodState] = field(default_factory=dict)


class NodeMirror:
    def __init__(
        self, name: str, state: RunState, graph: Graph, templates: Mapping[str, Template], logs: TaskLogs
    ) -> None:
        self._name, self._state, self._graph = name, state, graph
        self._templates, self._logs = templates, logs
        self._known = {node.id for node in graph}
        self._held: dict[str, datetime] = {}
        """Until when each task that Argo has ended may wait for its pod or its log."""

    @property
    def held_until(self) -> datetime | None:
        return min(self._held.values(), default=None)

    def add_newcomers(self, seen: Sighting) -> None:
        for reported in seen.nodes.newcomers(self._known):
            node = seen.nodes.first_sight(reported, self._templates, seen.now)
            if node.owner_id:
                node.started_at = max(node.started_at, self._graph[node.owner_id].started_at)
            self._known.add(self._graph.add(node).id)

    def follow(self, seen: Sighting) -> None:
        reported = seen.nodes.by_id
        wholes = []
        # Offloaded nodes vanish from the status, and nothing would ever release one of them.
        self._held = {key: until for key, until in self._held.items() if key in reported}
        for node in self._graph:
            if node.id in reported:
                self._copy(node, seen)
                if not node.finished:
                    self._advance(node, reported[node.id], seen)
                    if any(not part.hooked for part in self._graph.parts(node)):
                        wholes.append(node)
                    else:
                        self._end_if_over(node, reported[node.id], seen)
        for node in reversed(wholes):  # parts first
            self._end_if_over(node, reported[node.id], seen)

    def end_the_rest(self, now: datetime, why: Diagnosis | None) -> None:
        """For what the end of the run leaves behind. Without a cause, the run succeeded."""
        self._held.clear()
        for node in reversed(list(self._graph)):
            if node.finished:
                continue
            if why is None:
                self._graph.finish(node, now, Phase.SUCCEEDED)
            elif part := self._failed_part(node, ""):
                self._graph.blame(node, now, Phase.FAILED, why.cause, part)
            else:
                self._graph.finish(node, now, Phase.FAILED, why.cause, why)

    def _copy(self, node: Node, seen: Sighting) -> None:
        fields = seen.nodes.changing_fields(seen.nodes.by_id[node.id])
        if (pod := seen.pods.get(node.id)) and not node.finished:
            fields |= {"task_id": pod.uid, "host": pod.host or "", "logs": dict.fromkeys(pod.containers, 0)}
            fields |= {"gang": pod.gang} if pod.gang else {}
        for name, value in fields.items():
            if getattr(node, name) != value:
                setattr(node, name, value)
                self._graph.touch(node)

    def _advance(self, node: Node, reported: Reported, seen: Sighting) -> None:
        graph, pod, phase = self._graph, seen.pods.get(node.id), reported.get("phase", Phase.PENDING)
        if node.type is NodeType.POD:
            # A pod says so itself, and sooner. Argo calls it Running while its main container still waits for an image.
            since = pod.running_at if pod else None
            if since and pod and pod.finished_at:
                graph.start(node, max(since, node.started_at))
            elif since or (phase == Phase.RUNNING and not pod):
                graph.start(node, moment(since, seen.now, node.started_at))
        elif phase == Phase.RUNNING or (phase not in ACTIVE and node.type is not NodeType.SKIPPED):
            graph.start(node, seen.now if node.type is NodeType.CONTAINER else node.started_at)
        if reported.get("daemoned") and node.type is NodeType.POD and not node.address:
            node.address = reported.get("podIP", "")
            graph.note("ready", seen.now, node, node.address or "its pod's address")
            graph.touch(node)
        if node.running_at:
            self._relay_events(node, seen)
        if phase in ACTIVE:
            self._explain_wait(node, reported, seen)

    def _relay_events(self, node: Node, seen: Sighting) -> None:
        if node.task_id and len(events := self._logs.events(node.task_id)) > node.reported:
            pod = seen.pods.get(node.id)
            at = max(node.running_at or node.started_at, min(seen.now, (pod and pod.finished_at) or seen.now))
            for number, text in enumerate(events, 1):
                self._graph.relay(node, at, number, text)

    def _explain_wait(self, node: Node, reported: Reported, seen: Sighting) -> None:
        graph = self._graph
        pod = None if node.type is NodeType.CONTAINER else self._pod_of(node, seen)
        if pod and pod.waiting:
            why = pod.diagnosis
        elif pod and pod.diagnosis and node.type is NodeType.POD and not self._state.shutdown:
            why = wording.failure_to_come(pod.diagnosis)
        elif pod is None:
            template = self._templates.get(node.template_name or "", {})
            why = wording.wait_without_pod(reported, self._name, template.get("suspend", {}).get("duration"))
        else:
            why = None
        if why is None:
            graph.stop_waiting(node)
        elif why != node.diagnosis:
            has_new_reason = node.diagnosis is None or node.diagnosis.reason != why.reason
            graph.wait(node, seen.now, why)
            node.message = (pod and pod.message) or reported.get("message") or why.cause
            # The observer puts what concerns a pod on the timeline. A gang's own cause has figures that keep changing.
            if pod and (pod.is_told or not has_new_reason):
                graph.changes.transitions.pop()

    def _pod_of(self, node: Node, seen: Sighting) -> PodState | None:
        return seen.pods.get(AGENT if node.type is NodeType.HTTP else node.id)

    def _end_if_over(self, node: Node, reported: Reported, seen: Sighting) -> None:
        phase, message = Phase(reported.get("phase", Phase.PENDING)), reported.get("message", "")
        # For a pod that was deleted, Argo waits minutes for outputs that will not come.
        outputs_to_come = reported.get("taskResultSynced") is False and phase is not Phase.ERROR and not seen.completed
        if phase in ACTIVE or outputs_to_come:
            self._held.pop(node.id, None)
            return
        if (pod := seen.pods.get(node.id)) and pod.is_winding_up:
            self._held[node.id] = _UNTIL_RELEASED
            return
        if pod and pod.is_stand_in and self._held.get(node.id) == _UNTIL_RELEASED:
            del self._held[node.id]
        if self._awaits_log(node, reported, seen):
            return
        if any(part.id in self._held and not part.hooked for part in self._graph.parts(node)):
            self._held[node.id] = _UNTIL_RELEASED
            return
        self._held.pop(node.id, None)
        if node.type is NodeType.POD and not node.running_at and phase is Phase.SUCCEEDED and node.task_id:
            self._graph.start(node, node.started_at)
        self._relay_events(node, seen)
        ends = [part.finished_at for part in self._graph.parts(node) if part.finished_at and not part.hooked]
        earliest = max([node.running_at or node.started_at, *ends])
        # The end of the user's containers, not of the executor that saves their outputs.
        own_end = max(pod.finished_at, earliest) if pod and pod.finished_at else None
        at = own_end or moment(reported.get("finishedAt"), seen.now, earliest)
        if phase not in UNSUCCESSFUL:
            self._graph.finish(node, at, phase, message)
        elif node.type not in TASK_TYPES and (part := self._failed_part(node, message)):
            self._graph.blame(node, at, phase, message, part)
        else:
            tail = self._logs.tail(pod.uid, pod.culprit) if pod and pod.culprit else b""
            self._graph.finish(
                node, at, phase, message, wording.failure(phase, message, self._pod_of(node, seen), tail)
            )

    def _awaits_log(self, node: Node, reported: Reported, seen: Sighting) -> bool:
        """Whoever sees a task end may count on its whole log."""
        if node.task_id and (sizes := self._logs.sizes(node.task_id)) is not None:
            node.logs = {**node.logs, **sizes}
            return False
        if not node.task_id and not reported.get("hostNodeName"):
            return False
        patience = _LONGEST_DRAIN if node.task_id else _POD_LAG
        return seen.now < self._held.setdefault(node.id, seen.now + patience)

    def _failed_part(self, node: Node, message: str) -> Node | None:
        failed = [part for part in self._graph.parts(node) if part.unsuccessful]
        own = [part for part in failed if not part.hooked] or failed
        if not own or node.type is NodeType.RETRY:
            return own[-1] if own else None
        named = (part for part in own if f"'{part.id}'" in message)
        # A DAG names none. A failure that other tasks went on from is not the one that brought it down.
        went_on = (part for part in self._graph.parts(node) if part.phase not in PASSED_OVER)
        followed = {parent for part in went_on for parent in part.parents}
        last_words = (part for part in own if followed.isdisjoint([part.id, *self._graph.outbound(part)]))
        return next(named, None) or min(
            last_words, key=lambda part: part.finished_at or part.started_at, default=own[0]
        )
