"""Where a thing's data came from, and where it went."""

from dataclasses import dataclass

from cubeyard.client.records import Project


@dataclass(frozen=True)
class LineageNode:
    kind: str
    name: str
    """A version as in `churn@3`, a run's id, or else the thing's name."""
    title: str
    side: str
    """`start`, `upstream` or `downstream`."""
    exists: bool


@dataclass(frozen=True)
class Lineage:
    nodes: list[LineageNode]
    edges: list[tuple[LineageNode, LineageNode]]
    """In the direction of the data."""
    truncated: bool

    def upstream(self, kind: str) -> list[str]:
        """The names of the things of this kind that led to the start, nearest first."""
        return [node.name for node in self.nodes if (node.side, node.kind) == ("upstream", kind)]

    def downstream(self, kind: str) -> list[str]:
        return [node.name for node in self.nodes if (node.side, node.kind) == ("downstream", kind)]


def read_lineage(project: Project, kind: str, name: str, direction: str, limit: int) -> Lineage:
    graph = project.connection.get(project.path("lineage"), kind=kind, name=name, direction=direction, limit=limit)
    nodes = {
        each["id"]: LineageNode(each["kind"], each["name"], each["title"], each["side"], each["exists"])
        for each in graph["nodes"]
    }
    edges = [(nodes[each["source"]], nodes[each["target"]]) for each in graph["edges"]]
    return Lineage(list(nodes.values()), edges, graph["truncated"])
