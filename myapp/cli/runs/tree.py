"""A run's nodes as the rows of a tree, folded until they fit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from myapp.cli.runs.text import elapsed, shortened
from myapp.runs.views import GangView, NodeSummary

_MARKS = {"Pending": "○", "Running": "●", "Succeeded": "✓", "Failed": "✗", "Error": "!", "Skipped": "-", "Omitted": "-"}
_URGENCY = {"Error": 0, "Failed": 0, "Running": 1, "Pending": 2}
_AT_REST = 3
_WIDE = 6
_SHOWN_OF_WIDE = 3
_DEEPEST = 16
_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class Row:
    depth: int
    name: str
    phase: str
    note: str = ""
    start: datetime | None = None
    end: datetime | None = None

    @property
    def indent(self) -> str:
        return "  " * min(self.depth, _DEEPEST)

    @property
    def mark(self) -> str:
        return _MARKS.get(self.phase, "…")

    @property
    def took(self) -> str:
        return elapsed(self.start, self.end)


@dataclass(frozen=True)
class _Loop:
    """Argo gives a loop in a DAG a node of its own, but not a loop in steps."""

    name: str
    items: list[NodeSummary]


class Tree:
    def __init__(self) -> None:
        self._parts: dict[str | None, dict[int, NodeSummary]] = defaultdict(dict)

    def update(self, nodes: Iterable[NodeSummary]) -> None:
        for node in nodes:
            if node.replaced:
                self._parts[node.owner_id].pop(node.number, None)
            else:
                self._parts[node.owner_id][node.number] = node

    def rows(self, *, unfolded: bool = False) -> list[Row]:
        return list(self._walk(unfolded=unfolded))

    def fitted(self, height: int) -> list[Row]:
        """If folding is not enough, what runs, has failed or waits stays, and then what is newest."""
        rows = self.rows()
        if len(rows) <= height:
            return rows
        ranked = sorted(range(len(rows)), key=lambda at: (rows[at].phase != "Running", _urgency(rows[at].phase), -at))
        kept = sorted(ranked[: max(height - 1, 0)])
        return [*(rows[index] for index in kept), Row(0, f"{len(rows) - len(kept)} more", "")]

    def _walk(self, *, unfolded: bool) -> Iterator[Row]:
        pending: list[tuple[int, NodeSummary | _Loop]] = [(0, root) for root in reversed(self._inside(None))]
        while pending:
            depth, entry = pending.pop()
            row, below = self._fold_loop(entry, depth) if isinstance(entry, _Loop) else self._fold(entry, depth)
            if unfolded:
                below = list(entry.items) if isinstance(entry, _Loop) else self._inside(entry.id)
            yield row
            pending += ((depth + 1, each) for each in reversed(below))

    def _inside(self, owner: str | None) -> list[NodeSummary | _Loop]:
        entries: list[NodeSummary | _Loop] = []
        for node in self._sorted_parts(owner):
            if node.type != "StepGroup":
                entries.append(node)
                continue
            by_step: dict[str, list[NodeSummary]] = defaultdict(list)
            for step in self._sorted_parts(node.id):
                by_step[step.display_name.partition("(")[0]].append(step)
            entries += (_Loop(name, items) if len(items) > 1 else items[0] for name, items in by_step.items())
        return entries

    def _sorted_parts(self, owner: str | None) -> list[NodeSummary]:
        parts = self._parts.get(owner, {})
        return [parts[number] for number in sorted(parts)]

    def _fold(self, node: NodeSummary, depth: int) -> tuple[Row, list[NodeSummary | _Loop]]:
        below, note = self._inside(node.id), _note(node)
        own = [each for each in below if isinstance(each, NodeSummary) and not each.hook]
        hooks = [each for each in below if isinstance(each, NodeSummary) and each.hook]
        if node.type == "TaskGroup" and len(own) > _WIDE:
            below, note = [*_most_urgent(own), *hooks], _counts(own)
        elif node.type == "Retry" and own:
            below = [*self._inside(own[-1].id), *hooks]
            note = ": ".join(filter(None, (f"try {len(own)}" if len(own) > 1 else "", node.cause or _note(own[-1]))))
        elif own and _wraps(node, own[0]):
            loop, items = self._fold(own[0], depth)
            below, note = [*items, *(each for each in below if each is not own[0])], node.cause or loop.note
        elif below and not node.cause:
            note = ""  # its message only names the part that failed, which is shown
        passed_over = node.phase in ("Skipped", "Omitted") or node.cached
        start = None if passed_over else node.started_at or (node.created_at if below or own else None)
        name = shortened(node.label if depth == 0 else node.display_name, _NAME_CHARACTERS)
        return Row(depth, name, node.phase, note, start, node.finished_at), below

    def _fold_loop(self, loop: _Loop, depth: int) -> tuple[Row, list[NodeSummary | _Loop]]:
        ends = [item.finished_at for item in loop.items if item.finished_at]
        end = max(ends) if len(ends) == len(loop.items) else None
        phases = {item.phase for item in loop.items}
        phase = next((each for each in ("Error", "Failed", "Succeeded") if each in phases), "Skipped")
        wide = len(loop.items) > _WIDE
        note = _counts(loop.items) if wide else ""
        row = Row(depth, loop.name, phase if end else "Running", note, loop.items[0].created_at, end)
        return row, [*(_most_urgent(loop.items) if wide else loop.items)]


def _wraps(node: NodeSummary, first: NodeSummary) -> bool:
    """Compilers run some loops inside a DAG of their own, which has the loop's name."""
    return (node.type, first.type) == ("DAG", "TaskGroup") and node.display_name == first.display_name


def _urgency(phase: str) -> int:
    return _URGENCY.get(phase, _AT_REST)


def _most_urgent(items: list[NodeSummary]) -> list[NodeSummary]:
    active = [item for item in items if item.phase in _URGENCY]
    return sorted(active, key=lambda item: (_URGENCY[item.phase], item.cause is None))[:_SHOWN_OF_WIDE]


def _counts(items: list[NodeSummary]) -> str:
    counts = Counter(item.phase for item in items)
    return ", ".join(f"{counts[phase]:,} {phase.lower()}" for phase in _MARKS if counts[phase])


def _note(node: NodeSummary) -> str:
    if node.cause and not node.finished_at:
        return f"waiting: {node.cause}"
    return "from the cache" if node.cached else node.cause or node.message or (_members(node.gang) if node.gang else "")


def _members(gang: GangView) -> str:
    counts = Counter(member.phase for member in gang.members)
    return "members: " + ", ".join(f"{count} {phase.lower()}" for phase, count in counts.items())
