"""The points of one metric, in the order of their steps, and how they are thinned for a chart."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

_KEPT_OF_A_STRETCH = 3


@dataclass
class Series:
    steps: "array[int]" = field(default_factory=lambda: array("q"))
    values: "array[float]" = field(default_factory=lambda: array("d"))
    is_percentage: bool = False

    def __len__(self) -> int:
        return len(self.steps)

    def extended(self, later: "Series") -> "Series":
        """With points that were logged later, in any order. A step that is logged again gets the newer value."""
        steps, values = self.steps + later.steps, self.values + later.values
        added = steps[max(0, len(self) - 1) :]
        if not all(map(int.__lt__, added, added[1:])):
            start = bisect_left(self.steps, min(later.steps))
            newest = dict(zip(steps[start:], values[start:], strict=True))
            steps[start:] = array("q", sorted(newest))
            values[start:] = array("d", map(newest.__getitem__, steps[start:]))
        return Series(steps, values, later.is_percentage)

    def resumed_by(self, later: "Series") -> "Series":
        """A new attempt that starts from a checkpoint continues the curve, and one that starts anew replaces it."""
        kept = bisect_left(self.steps, later.steps[0])
        return Series(self.steps[:kept] + later.steps, self.values[:kept] + later.values, later.is_percentage)

    def thinned(self, most: int) -> "Series":
        """Both ends, and of each stretch its lowest, its highest and one value that is not finite."""
        if len(self) <= most:
            return self
        stretches = (most - 2) // _KEPT_OF_A_STRETCH
        width = 1 << ((len(self) - 1) // stretches).bit_length()  # a power of two, so a growing curve keeps its shape
        kept = {0, len(self) - 1}
        for start in range(0, len(self), width):
            kept.update(start + place for place in _notable(self.values[start : start + width]))
        places = sorted(kept)
        steps, values = map(self.steps.__getitem__, places), map(self.values.__getitem__, places)
        return Series(array("q", steps), array("d", values), self.is_percentage)


def _notable(stretch: "array[float]") -> Iterator[int]:
    values = finite = stretch.tolist()
    if not all(flags := list(map(math.isfinite, values))):
        yield flags.index(False)
        finite = list(filter(math.isfinite, values))
    if finite:
        yield values.index(min(finite))
        yield values.index(max(finite))
