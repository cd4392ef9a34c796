"""Prepares an unsuccessful run for another attempt that keeps what succeeded."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from myapp.engine.state import PASSED_OVER, Node, NodeType, Phase

_COMPOSITES = (NodeType.STEPS, NodeType.STEP_GROUP, NodeType.DAG, NodeType.TASK_GROUP)


@dataclass
class Reopening:
    replaced: list[Node] = field(default_factory=list)
    """The engine makes these anew, if their turn comes again."""
    changed: list[Node] = field(default_factory=list)


def reopen(nodes: list[Node]) -> Reopening:
    """Changes the nodes that stay in place."""
    family, result = _Family(nodes), Reopening()
    pending = [node for node in nodes if node.owner_id is None]
    for root in pending:
        if not root.unsuccessful:  # only the exit handler failed
            result.replaced += (each for hook in family.parts[root.id] if hook.hooked for each in family.subtree(hook))
    pending = [root for root in pending if root.unsuccessful]
    while pending:
        node = pending.pop()
        if not family.holds_work(node):
            result.replaced += family.subtree(node)
            continue
        node.phase, node.message, node.diagnosis, node.culprit_id = Phase.PENDING, "", None, None
        node.finished_at, node.outputs, node.outbound = None, None, []
        result.changed.append(node)
        parts = family.parts[node.id]
        attempts = [part for part in parts if not part.hooked] if node.type is NodeType.RETRY else []
        for part in parts:
            if part.hooked or part.phase in PASSED_OVER or family.is_daemon(part):
                result.replaced += family.subtree(part)
            elif part.unsuccessful and part not in attempts[:-1] and not family.was_handled(part):
                pending.append(part)
            elif part.type in (NodeType.STEP_GROUP, NodeType.TASK_GROUP):
                daemons = filter(family.is_daemon, family.parts[part.id])
                result.replaced += (each for daemon in daemons for each in family.subtree(daemon))
    gone = {node.id for node in result.replaced}
    for node in nodes:
        if node.id not in gone and not gone.isdisjoint(node.parents):
            node.parents = [parent for parent in node.parents if parent not in gone]
            result.changed.append(node)
    return result


class _Family:
    def __init__(self, nodes: list[Node]) -> None:
        self.parts: dict[str | None, list[Node]] = defaultdict(list)
        self._followers: dict[str, list[Node]] = defaultdict(list)
        for node in nodes:
            self.parts[node.owner_id].append(node)
            for parent in node.parents:
                self._followers[parent].append(node)

    def subtree(self, node: Node) -> Iterator[Node]:
        pending = [node]
        while pending:
            yield (node := pending.pop())
            pending += self.parts[node.id]

    def holds_work(self, node: Node) -> bool:
        """Whether there may be successes inside it to keep."""
        if node.type is NodeType.RETRY:
            return any(part.type in _COMPOSITES and not part.hooked for part in self.parts[node.id])
        return node.type in _COMPOSITES and bool(self.parts[node.id])

    def is_daemon(self, node: Node) -> bool:
        attempts = self.parts[node.id] if node.type is NodeType.RETRY else [node]
        return any(attempt.address for attempt in attempts)

    def was_handled(self, task: Node) -> bool:
        """Whether the DAG went on from this failed task, and left nothing out because of it."""
        inside = {node.id for node in self.subtree(task)}
        after = [node for each in inside for node in self._followers[each] if node.id not in inside]
        phases = {node.phase for node in after if node.owner_id == task.owner_id and not node.hooked}
        return Phase.SUCCEEDED in phases and Phase.OMITTED not in phases and task.type is not NodeType.STEP_GROUP
