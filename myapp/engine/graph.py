"""The nodes of one run. Every change goes through here, which is how the timeline and the store hear of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from myapp.engine.diagnosis import Diagnosis
from myapp.engine.gangs import after_end
from myapp.engine.state import TASK_TYPES, Node, NodeType, Phase, RunState

Step = Literal["queued", "waiting", "granted", "staged", "started", "ready", "reported", "ended", "warning"]


@dataclass(frozen=True, slots=True)
class Transition:
    step: Step
    at: datetime
    node: Node | None
    """None for the run as a whole."""
    diagnosis: Diagnosis | None = None
    detail: str = ""


@dataclass
class Changes:
    nodes: dict[str, Node] = field(default_factory=dict)
    transitions: list[Transition] = field(default_factory=list)


def fnv1a(text: str) -> int:
    digest = 0x811C9DC5
    for byte in text.encode(errors="replace"):
        digest = ((digest ^ byte) * 0x01000193) & 0xFFFFFFFF
    return digest


class Graph:
    def __init__(self, workflow_name: str, state: RunState, signal: Callable[[str], None]) -> None:
        self._workflow_name = workflow_name
        self._state = state
        self._signal = signal
        self._by_id: dict[str, Node] = {}
        self._by_name: dict[str, Node] = {}
        self._ids: dict[str, str] = {}
        self._taken: set[str] = set()
        self._parts: dict[str | None, list[Node]] = {}
        self.changes = Changes()
        self.waiting: dict[str, Node] = {}
        self.running: set[str] = set()
        self.tasks = 0
        self.tasks_done = 0
        for node in state.nodes:
            self._index(node)

    def __len__(self) -> int:
        return len(self._by_id)

    def __getitem__(self, node_id: str) -> Node:
        return self._by_id[node_id]

    def __iter__(self) -> Iterator[Node]:
        return iter(self._by_id.values())

    def named(self, name: str) -> Node | None:
        return self._by_name.get(name)

    def parts(self, node: Node) -> list[Node]:
        return self._parts.get(node.id, [])

    def id_for(self, name: str) -> str:
        """Argo's id, or the next free one: 32 bits collide in one of a hundred runs of 10,000 nodes."""
        if name == self._workflow_name:
            return name
        if name not in self._ids:
            number = fnv1a(name)
            while (node_id := f"{self._workflow_name}-{number}") in self._taken:
                number += 1
            self._ids[name] = node_id
            self._taken.add(node_id)
        return self._ids[name]

    def add(self, node: Node) -> Node:
        node.number = self._state.next_number
        self._state.next_number += 1
        self._state.nodes.append(node)
        self._index(node)
        self.touch(node)
        return node

    def link(self, node: Node, parents: list[str]) -> None:
        if node.parents != parents:
            node.parents = parents
            self.touch(node)

    def touch(self, node: Node) -> None:
        self.changes.nodes[node.id] = node
        self._signal(node.name)

    def note(self, step: Step, at: datetime, node: Node | None, detail: str = "") -> None:
        """Record a step that leaves the node as it is."""
        self.changes.transitions.append(Transition(step, at, node, None, detail))

    def relay(self, node: Node, at: datetime, number: int, text: str) -> None:
        """An event that the task printed, unless it has been noted."""
        if number > node.reported:
            node.reported = number
            self.note("reported", at, node, text)
            self.touch(node)

    def explain(self, at: datetime, node: Node | None, diagnosis: Diagnosis) -> None:
        self.changes.transitions.append(Transition("waiting", at, node, diagnosis))

    def wait(self, node: Node, at: datetime, diagnosis: Diagnosis) -> None:
        if node.diagnosis != diagnosis:
            node.diagnosis, node.message = diagnosis, diagnosis.cause
            self.waiting[node.id] = node
            self.explain(at, node, diagnosis)
            self.touch(node)

    def stop_waiting(self, node: Node) -> None:
        if self.waiting.pop(node.id, None):
            node.diagnosis, node.message = None, ""
            self.touch(node)

    def start(self, node: Node, at: datetime) -> None:
        if node.phase is Phase.PENDING:
            self.stop_waiting(node)
            node.phase, node.running_at = Phase.RUNNING, at
            if node.type in TASK_TYPES:
                self.running.add(node.id)
            self.note("started", at, node)
            self.touch(node)

    def finish(
        self, node: Node, at: datetime, phase: Phase, message: str = "", diagnosis: Diagnosis | None = None
    ) -> None:
        self.waiting.pop(node.id, None)
        self.running.discard(node.id)
        self.tasks_done += node.type in TASK_TYPES
        node.phase, node.message, node.diagnosis = phase, message, diagnosis
        node.finished_at, node.gang = max(at, node.started_at), node.gang and after_end(node.gang)
        self.changes.transitions.append(Transition("ended", node.finished_at, node, diagnosis))
        self.touch(node)

    def blame(self, node: Node, at: datetime, phase: Phase, message: str, part: Node) -> None:
        """End a node because one of its parts failed, and carry the first cause upwards."""
        node.culprit_id = part.culprit_id or part.id
        self.finish(node, at, phase, message, part.diagnosis)

    def end_run(self, at: datetime, phase: Phase, message: str = "", diagnosis: Diagnosis | None = None) -> None:
        state = self._state
        state.phase, state.message, state.diagnosis, state.finished_at = phase, message, diagnosis, at
        self.changes.transitions.append(Transition("ended", at, None, diagnosis))

    def outbound(self, node: Node) -> list[str]:
        """The nodes that Argo draws an edge from when something follows this one."""
        parts = self.parts(node)
        if node.type is NodeType.RETRY and parts:
            return [parts[-1].id]
        if node.type is NodeType.TASK_GROUP:
            ends = parts
        elif node.type is NodeType.POD and parts and parts[0].type is NodeType.CONTAINER:
            followed = {parent for part in parts for parent in part.parents}
            ends = [part for part in parts if part.id not in followed]
        else:
            ends = [self[end] for end in node.outbound]
        return [found for end in ends for found in self.outbound(end)] or [node.id]

    def _index(self, node: Node) -> None:
        self._by_id[node.id] = self._by_name[node.name] = node
        self._ids[node.name] = node.id
        self._taken.add(node.id)
        self._parts.setdefault(node.owner_id, []).append(node)
        if node.type in TASK_TYPES:
            self.tasks += 1
            self.tasks_done += node.finished
            if node.phase is Phase.RUNNING:
                self.running.add(node.id)
        if node.diagnosis and not node.finished:
            self.waiting[node.id] = node
