"""What the cells of one column have shown, gathered block by block."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cubeyard.tables.cells import StoredJson, StoredNumber, StoredText
from cubeyard.tables.numerals import is_missing
from cubeyard.tables.spellings import Family, Spelling, nothing_new, spell, unmatched

_SAMPLE_CELLS = 100
_NO_VALUE = ("empty", "missing")


class Sighting(NamedTuple):
    cell: str
    line: int
    file: str


class Evidence:
    def __init__(self, *, is_typed: bool) -> None:
        """A column whose type is given is read to its end, whatever it holds."""
        self._is_typed = is_typed
        self.first: dict[Spelling, Sighting] = {}
        self.families: set[Family] = set()
        """Of its values."""
        self.usual_family: Family | None = None
        self._stored_as: set[type] = set()

    def add(self, cells: Sequence[str], lines: Sequence[int], file: str) -> None:
        stored_as = set(map(type, cells))
        if StoredText in stored_as and all(is_missing(cell) for cell in cells if type(cell) is StoredText):
            stored_as.remove(StoredText)  # "n/a" among numbers
        self._stored_as |= stored_as
        if self._is_settled():
            return
        if self.usual_family is None:
            sample = Counter(spell(cell).family for cell in cells[:: len(cells) // _SAMPLE_CELLS + 1])
            self.usual_family = next((family for family, _ in sample.most_common() if family not in _NO_VALUE), None)
        for cell in unmatched(nothing_new(self.first), cells):
            if (spelling := spell(cell)) not in self.first:
                self.first[spelling] = Sighting(cell.strip(), lines[cells.index(cell)], file)
                if spelling.family not in _NO_VALUE:
                    self.families.add(spelling.family)
                if self._is_settled():
                    return

    @property
    def is_empty(self) -> bool:
        return all(spelling.family == "empty" for spelling in self.first)

    @property
    def has_stored_numbers(self) -> bool:
        return StoredNumber in self._stored_as

    @property
    def has_stored_text(self) -> bool:
        return StoredText in self._stored_as

    @property
    def has_json(self) -> bool:
        return StoredJson in self._stored_as

    def of_family(self, family: Family) -> dict[Spelling, Sighting]:
        return {spelling: seen for spelling, seen in self.first.items() if spelling.family == family}

    def _is_settled(self) -> bool:
        """As text."""
        if self._is_typed:
            return False
        has_code = any(kind == "code" for spelling in self.first for _, kind in spelling.kinds)
        return has_code or len(self.families) > 1 or "text" in self.families
