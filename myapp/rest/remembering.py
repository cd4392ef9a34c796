"""Spares a route that is called thousands of times a second from asking the database the same each time."""

import threading
import time
import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from myapp.database import Database
from myapp.home import Installation
from myapp.wake import ACCESS, Wake

Found = TypeVar("Found")
_SECONDS = 2  # for rights that end with nobody's doing, and wake-ups that are lost
_MOST_ENTRIES = 1000
_MEMORIES: weakref.WeakKeyDictionary[Database, "Memory"] = weakref.WeakKeyDictionary()


class Memory:
    """It forgets everything when ACCESS is woken, which on one machine is before the change has been answered."""

    def __init__(self, wake: Wake) -> None:
        self._changes, self._lock = wake.listen(ACCESS), threading.Lock()
        self._entries: dict[Hashable, Any] = {}
        self._until = 0.0
        weakref.finalize(self, self._changes.close)

    def recall(self, key: Hashable) -> Any:
        """None if it is not remembered. It never waits for the database."""
        return self._current().get(key)

    def get(self, key: Hashable, find: Callable[[], Found]) -> Found:
        """A refusal is never remembered."""
        entries = self._current()  # if it is dropped meanwhile, so is what `find` read before the change
        found: Found | None = entries.get(key)
        if found is None:
            found = entries[key] = find()
        return found

    def _current(self) -> dict[Hashable, Any]:
        with self._lock:
            if self._changes.drain() or time.monotonic() > self._until or len(self._entries) > _MOST_ENTRIES:
                self._entries, self._until = {}, time.monotonic() + _SECONDS
            return self._entries


def memory_of(installation: Installation) -> Memory:
    database = installation.database
    return _MEMORIES.get(database) or _MEMORIES.setdefault(database, Memory(installation.wake))
