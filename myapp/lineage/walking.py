"""Follows the links from one thing, nearest first."""

from dataclasses import dataclass, field
from itertools import pairwise

from myapp.lineage.links import Direction, Links, Thing


@dataclass
class Walk:
    came_from: dict[Thing, Thing] = field(default_factory=dict)
    """Each thing that was reached, and from which."""
    edges: dict[tuple[Thing, Thing], None] = field(default_factory=dict)
    is_truncated: bool = False


def walk(links: Links, start: Thing, direction: Direction, *, most: int, widest: int, depth: int | None = None) -> Walk:
    """It reaches about `most` things, and takes `widest` links from each."""
    found, pending = Walk(), [(start, 0)]
    expanded = {start}
    for thing, distance in pending:  # grows as it is walked
        if distance == depth:
            break
        ways = links.of(thing, direction, widest + 1)
        if thing == start:
            ways = list(dict.fromkeys([*ways, *links.through(start, direction)]))
        found.is_truncated |= len(ways) > widest
        for link in ways[:widest]:
            if len(found.came_from) >= most:
                found.is_truncated = True
                return found
            found.edges.update(dict.fromkeys(pairwise(link)))
            outward = link if direction == "downstream" else link[::-1]
            for near, far in pairwise(outward):
                if far != start:
                    found.came_from.setdefault(far, near)
            if outward[-1] not in expanded:
                expanded.add(outward[-1])
                pending.append((outward[-1], distance + 1))
    return found
