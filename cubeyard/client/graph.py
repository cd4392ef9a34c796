"""A run as few enough boxes to take in at a glance: its declared tasks, each with the phases of its nodes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from cubeyard.client.tasks import holds_items
from cubeyard.client.transport import Json

MOST_ROWS = 8
MOST_COLUMNS = 8
_MOST_UNFOLDED = 40
_URGENCY = ("Error", "Failed", "Running", "Pending", "Succeeded", "Skipped", "Omitted")
_STEP = re.compile(r"((?:\[\d+\])?\.[^.\[(]*)((?:\([^()]*\))*)")
"""`.train` or `[0].train`, and then its item and try, as in `(3:small)(1)`. An item keeps no parenthesis."""


@dataclass(eq=False)
class Box:
    title: str
    phases: Counter[str] = field(default_factory=Counter)
    """Of a loop, one for each item. Empty until it has begun."""
    causes: list[str] = field(default_factory=list)
    cached: bool = False
    after: list["Box"] = field(default_factory=list)

    @property
    def phase(self) -> str:
        return next((each for each in _URGENCY if self.phases[each]), "")

    def counts(self) -> list[tuple[str, int]]:
        return [(each, self.phases[each]) for each in _URGENCY if self.phases[each]]


class Graph:
    def __init__(self, run_name: str, outline: Json) -> None:
        self._run_name = run_name
        self._declared = {node["id"]: node for node in outline["nodes"]}
        self._members: dict[str | None, list[str]] = defaultdict(list)
        for node in outline["nodes"]:
            self._members[node["parent"]].append(node["id"])
        self._before: dict[str, list[str]] = defaultdict(list)
        for edge in outline["edges"]:
            self._before[edge["target"]].append(edge["source"])
        self._followed = {edge["source"] for edge in outline["edges"]}
        self._unfolded = sum(each not in self._members for each in self._declared) <= _MOST_UNFOLDED
        self._nodes: dict[str, dict[int, Json]] = defaultdict(dict)

    def add(self, nodes: Iterable[Json]) -> None:
        """New nodes, or newer states of known ones."""
        for node in nodes:
            path = self._declared_as(node["name"])
            if node["replaced"]:
                self._nodes[path].pop(node["number"], None)
            elif path in self._declared and not (node["hook"] and path != ".onExit"):
                self._nodes[path][node["number"]] = node

    def columns(self) -> list[list[Box]]:
        """Each box follows only boxes of earlier columns."""
        boxes = {path: self._box(path) for path in self._shown(None)}
        for path, box in boxes.items():
            box.after = [boxes[each] for each in dict.fromkeys(self._follows(path))]
        depths: dict[Box, int] = {}
        for box in TopologicalSorter({box: box.after for box in boxes.values()}).static_order():
            depths[box] = 1 + max((depths[each] for each in box.after), default=-1)
        columns: list[list[Box]] = [[] for _ in range(max(depths.values(), default=-1) + 1)]
        for box in boxes.values():
            columns[depths[box]].append(box)
        return _thinned(columns)

    def _declared_as(self, name: str) -> str:
        """The innermost task of the outline that the node of this name is, or lies in."""
        path, is_wrapped = "", False
        for step, suffix in _STEP.findall(name.removeprefix(self._run_name)):
            if is_wrapped:  # the outline leaves out the DAG that a pipeline puts around a loop
                is_wrapped = False
            elif path + step in self._declared:
                path += step
                is_wrapped = self._declared[path]["loop"] and ":" not in suffix
            else:
                break
        return path

    def _inside(self, path: str | None) -> list[str]:
        return self._members.get(path, []) if path is None or self._unfolded else []

    def _shown(self, path: str | None) -> Iterator[str]:
        for member in self._inside(path):
            yield from self._shown(member) if self._inside(member) else [member]

    def _last_of(self, path: str) -> Iterator[str]:
        if not self._inside(path):
            yield path
        for member in self._inside(path):
            if member not in self._followed:
                yield from self._last_of(member)

    def _follows(self, path: str) -> Iterator[str]:
        before, parent = self._before.get(path, []), self._declared[path]["parent"]
        if path == ".onExit":
            before = [each for each in self._members[None] if each != path and each not in self._followed]
        if before:
            yield from (last for each in before for last in self._last_of(each))
        elif parent is not None:
            yield from self._follows(parent)

    def _box(self, path: str) -> Box:
        nodes = self._standing_for(path)
        around = self._declared[path]["parent"]
        while not nodes and around is not None:  # what lies in a group that was left out gets no node
            nodes = [node for node in self._standing_for(around) if node["phase"] in ("Skipped", "Omitted")]
            around = self._declared[around]["parent"]
        phases = Counter(node["phase"] for node in nodes)
        causes = [node["cause"] for node in nodes if node["cause"]]
        return Box(self._declared[path]["title"], phases, causes, bool(nodes) and all(each["cached"] for each in nodes))

    def _standing_for(self, path: str) -> list[Json]:
        """The outermost of its nodes, but a loop's items in place of the loop."""
        nodes = self._nodes.get(path, {}).values()
        owners = {node["owner_id"] for node in nodes}
        loops = {node["id"] for node in nodes if node["id"] in owners and holds_items(node)}
        others = {node["id"] for node in nodes} - loops
        return [node for node in nodes if node["id"] in others and node["owner_id"] not in others]


def _thinned(columns: list[list[Box]]) -> list[list[Box]]:
    """What does not fit is summed up in one box. What failed or runs is the last to go."""
    stand_ins: dict[Box, Box] = {}

    def summed_up(boxes: list[Box]) -> Box:
        whole = Box(f"{len(boxes):,} more", after=[each for box in boxes for each in box.after])
        for box in boxes:
            whole.phases += box.phases
            stand_ins[box] = whole
        return whole

    def urgency(box: Box) -> int:
        return _URGENCY.index(box.phase) if box.phase in _URGENCY[:4] else len(_URGENCY)

    if len(columns) > MOST_COLUMNS:
        kept = MOST_COLUMNS - 2
        begun = [index for index, column in enumerate(columns) if any(box.phase for box in column)] or [0]
        focus = min(reversed(begun), key=lambda index: min(map(urgency, columns[index])))
        start = max(0, min(focus - kept // 2, len(columns) - kept))
        earlier, later = (
            [box for column in part for box in column] for part in (columns[:start], columns[start + kept :])
        )
        earlier, later = ([summed_up(part)] if len(part) > 1 else part for part in (earlier, later))
        columns = list(filter(None, [earlier, *columns[start : start + kept], later]))
    for column in columns:
        if len(column) > MOST_ROWS:
            hidden = sorted(column, key=urgency)[MOST_ROWS - 1 :]
            rest = summed_up(hidden)
            column[:] = [*(box for box in column if box not in stand_ins), rest]
    for box in (box for column in columns for box in column):
        before = dict.fromkeys(stand_ins.get(each, each) for each in box.after)
        box.after = [each for each in before if each is not box]
    return columns
