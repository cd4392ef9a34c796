"""Where a container runs: among this machine's processes, or in its image."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from . import processes
from .faults import Fault
from .plan import Container
from .view import View


class Verdict(NamedTuple):
    code: int | None
    """None if its program never ran."""
    fault: Fault | None = None
    exceeded_memory: int | None = None


class Root(ABC):
    """Where a method takes `pid`, that is the child which was spawned with `command`."""

    view: View
    has_client = False
    """Whether that child is not the container's program, but only attached to it."""

    def translate(self, text: str) -> str:
        """A command, variable or script as the container must get it."""
        return text

    def rewritten_in(self, texts: Iterable[str]) -> set[str]:
        """The prefixes that `translate` changes in these texts and that a user would not expect to move."""
        return set()

    def command(self, container: Container) -> list[str]:
        return self.inner_command(container["argv"])

    def inner_command(self, words: list[str]) -> list[str]:
        """What to spawn for a probe or a hook."""
        return list(map(self.translate, words))

    def await_start(self, pid: int) -> bool:
        """Returns whether the container runs. Otherwise the child is about to end."""
        return True

    def send(self, pid: int, number: int) -> None:
        processes.send(-pid, number)

    def inner_processes(self) -> list[processes.Process]:
        """Those that are not below the supervisor."""
        return []

    def judge(self, code: int) -> Verdict:
        """What the child's exit means."""
        return Verdict(code)

    @abstractmethod
    def environment(self, container: Container) -> dict[str, str]: ...

    @abstractmethod
    def enter(self, working_dir: str) -> None: ...

    @abstractmethod
    def leave(self) -> None: ...

    def close(self) -> None:
        return

    @contextmanager
    def entered(self, working_dir: str) -> Iterator[None]:
        """Processes that are spawned meanwhile are inside the container."""
        try:
            self.enter(working_dir)
            yield
        finally:
            self.leave()
