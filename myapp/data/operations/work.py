"""What a subject's `operations.py` is written with. docs/operations.md has an example."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.errors import DeposedError
from myapp.home import Installation
from myapp.projects.models import Project, ProjectRole

log = logging.getLogger(__name__)

Unit = Literal["bytes", "rows", "files", "items"]


@dataclass(eq=False)
class Work:
    """One attempt at an operation."""

    installation: Installation
    """Once the operation is cancelled or taken over, its `database.write()` raises DeposedError. Let that pass."""
    actor: Actor
    project: Project
    """Of a session that has ended."""
    arguments: Mapping[str, Any]
    key: str
    """The same in each attempt, of 64 characters at most. Store it with an effect, and look for it first."""
    scratch: Path
    """An empty folder on the home's disk, which is removed however the attempt ends."""
    step: tuple[int, int] | None = None
    """The run's id and the node's number, if a step of a run waits for it."""
    on_success: list[Callable[[Session], object]] = field(default_factory=list, init=False)
    """Writes that share the commit of its success, such as giving up what another attempt would need."""
    latest_progress: dict[str, Any] | None = field(default=None, init=False)
    _is_cancelled: bool = field(default=False, init=False)
    _hooks: list[Callable[[], object]] = field(default_factory=list, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def progress(self, stage: str, done: int | None = None, total: int | None = None, unit: Unit | None = None) -> None:
        """Costs next to nothing, in any thread or transaction. The stage is a few fixed words, as "Reading rows"."""
        self.check()
        self.latest_progress = {"stage": stage, "done": done, "total": total, "unit": unit}

    def check(self) -> None:
        if self._is_cancelled:
            raise DeposedError("The operation was cancelled, or is done elsewhere")

    @contextmanager
    def on_cancel(self, hook: Callable[[], object]) -> Iterator[None]:
        """A cancellation during this block calls the hook from another thread, before the process is ended."""
        with self._lock:
            self.check()
            self._hooks.append(hook)
        try:
            yield
        finally:
            with self._lock:
                self._hooks.remove(hook)

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            hooks = list(self._hooks)
        for hook in reversed(hooks):
            try:
                hook()
            except Exception:  # the other hooks, and the end of the process, must still come
                log.exception("A hook of a cancelled operation failed")


Handler = Callable[[Work], dict[str, Any]]


@dataclass(frozen=True)
class Kind:
    name: str
    handler: Handler
    role: ProjectRole
    is_quick: bool
    is_private: bool


KINDS: dict[str, Kind] = {}


def operation_kind(
    name: str, *, role: ProjectRole = "developer", quick: bool = False, private: bool = False
) -> Callable[[Handler], Kind]:
    """The handler returns the result as JSON, or raises a RefusedError. It imports heavy libraries only when called.

    The name is stored and public, and must not change. The creator needs the role at the start of each attempt.
    A quick kind is one that somebody watches and that has a time limit: it never waits behind the others.
    A private one is seen only by its creator and the project's owners.
    """

    def register(handler: Handler) -> Kind:
        KINDS[name] = Kind(name, handler, role, quick, private)
        return KINDS[name]

    return register
