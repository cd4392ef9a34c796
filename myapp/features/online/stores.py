"""What each online store can do. docs/features-online.md has the rules."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from myapp.features.models import FeatureView
from myapp.features.online.rows import Row, winners

_FILLING = "filling "


class Shelf(NamedTuple):
    """Where one view's values lie."""

    project_id: int
    uid: str


def shelf_of(view: FeatureView) -> Shelf:
    return Shelf(view.project_id, view.online_uid)


class Found(NamedTuple):
    rows: list[Row | None]
    """One for each key that was asked for, expired or not."""
    mark: str | None

    @property
    def is_filled(self) -> bool:
        """A materialisation has ended, and the store has not been emptied since."""
        return self.mark is not None and not self.mark.startswith(_FILLING)


class OnlineStore(ABC):
    """Call it outside any writing transaction. It raises UnavailableError while its server is away.

    A shelf's mark is lost, or restored from a backup, together with its values. So a materialisation may leave out
    what the last one wrote only if `begin` gives the mark that the last one got from `seal`.
    """

    rows_at_once: int

    def write(self, shelf: Shelf, rows: Iterable[Row]) -> None:
        """Any number, in any order, read as they are needed. A row never replaces one of a higher rank."""
        rest = iter(rows)
        while batch := winners(islice(rest, self.rows_at_once)):
            self._write(shelf, batch)

    def withdraw(self, shelf: Shelf, rows: Iterable[Row]) -> None:
        """Removes each that is stored with just these two times, unless it was written later."""
        rest = iter(rows)
        while batch := list(islice(rest, self.rows_at_once)):
            self._withdraw(shelf, batch)

    def begin(self, shelf: Shelf) -> str:
        """The shelf's mark, which is a new one if it had none."""
        return self._swap_mark(shelf, None, _FILLING + secrets.token_hex(16)) or self.begin(shelf)

    def seal(self, shelf: Shelf, begun: str) -> str | None:
        """The new mark. None if the shelf was emptied, or sealed by another, since `begin` gave `begun`."""
        mark = secrets.token_hex(16)
        return mark if self._swap_mark(shelf, begun, mark) == mark else None

    @abstractmethod
    def read(self, shelf: Shelf, keys: Sequence[str]) -> Found: ...

    @abstractmethod
    def count(self, shelf: Shelf) -> int:
        """Its keys, expired or not."""

    @abstractmethod
    def empty(self, shelf: Shelf) -> None: ...

    @abstractmethod
    def _write(self, shelf: Shelf, rows: list[Row]) -> None:
        """No two have the same key. Each is compared and stored in one step."""

    @abstractmethod
    def _withdraw(self, shelf: Shelf, rows: list[Row]) -> None: ...

    @abstractmethod
    def _swap_mark(self, shelf: Shelf, expected: str | None, new: str) -> str | None:
        """Sets it only if it is as expected. Gives what it is afterwards."""
