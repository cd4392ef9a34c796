"""Cycles and ancestry in a graph of dependencies, without recursion and without walking every path."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

Graph = Mapping[str, Sequence[str]]
"""Each name, and the names in the graph that it waits for."""

_LONGEST_SHOWN = 20


def order_and_cycles(graph: Graph) -> tuple[list[str], list[list[str]]]:
    """The names with dependencies first, and cycles that share no name."""
    order: dict[str, None] = {}
    cycles = []
    for root in graph:
        if root in order:
            continue
        trail, pending, depths = [root], [iter(graph[root])], {root: 0}
        reported_depth = 0
        while trail:
            name = next(pending[-1], None)
            if name is None:
                pending.pop()
                del depths[trail[-1]]
                order[trail.pop()] = None
                reported_depth = min(reported_depth, len(trail))
            elif name in depths:
                if depths[name] >= reported_depth:
                    cycles.append(trail[depths[name] :])
                    reported_depth = len(trail)
            elif name not in order:
                depths[name] = len(trail)
                trail.append(name)
                pending.append(iter(graph[name]))
    return list(order), cycles


def cycle_text(cycle: Sequence[str]) -> str:
    shown = list(cycle[:_LONGEST_SHOWN])
    if len(cycle) > _LONGEST_SHOWN:
        shown.append(f"({len(cycle) - _LONGEST_SHOWN:,} more)")
    return " -> ".join([*shown, cycle[0]])


def unrelated(graph: Graph, order: Sequence[str], asked: Mapping[str, Collection[str]]) -> set[tuple[str, str]]:
    """Those pairs of a name and one of `asked[name]` in which the second is no ancestor of the first."""
    distant = {name: set(others).difference(graph[name]) for name, others in asked.items()}
    bits = {other: bit for bit, other in enumerate({other for others in distant.values() for other in others})}
    readers_left = Counter(parent for parents in graph.values() for parent in parents)
    lineages: dict[str, int] = {}  # a bit for each asked-about name; kept only until every child has read it
    found: set[tuple[str, str]] = set()
    for name in order if bits else ():
        ancestors = 0
        for parent in graph[name]:
            ancestors |= lineages[parent]
            readers_left[parent] -= 1
            if not readers_left[parent]:
                del lineages[parent]
        found.update((name, other) for other in distant.get(name, ()) if not ancestors >> bits[other] & 1)
        if readers_left[name]:
            lineages[name] = ancestors | 1 << bits[name] if name in bits else ancestors
    return found
