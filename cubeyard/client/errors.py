"""What a call can end in."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cubeyard.wording import harmless, shortened
from cubeyard.workflow.problems import Problem

if TYPE_CHECKING:
    from cubeyard.client.run import Run

_LINE_LENGTH = 500


class CubeyardError(Exception):
    """The base of all that the client raises for the server or a run."""


class RefusedError(CubeyardError):
    """The request was not carried out, and would not be if it were sent again as it is."""

    def __init__(self, message: str, problems: Iterable[Problem] = (), code: str | None = None) -> None:
        self.message, self.problems = message, list(problems)
        self.code = code
        """The API's word for the refusal, if the server made it."""
        untold = (str(each) for each in self.problems if each.message not in message)
        super().__init__("\n".join([message, *untold]))


class InvalidInputError(RefusedError, ValueError):
    pass


class UnauthenticatedError(RefusedError):
    pass


class ForbiddenError(RefusedError):
    pass


class NotFoundError(RefusedError, LookupError):
    """Also stands for what exists but is hidden from the caller."""


class ConflictError(RefusedError):
    """The request is sound, but the present state does not allow it."""


class ServerError(CubeyardError):
    """The server failed, or is no Cubeyard. The input may be sound."""


class UnreachableError(ServerError):
    """The server cannot be found, or does not answer."""


class RunFailedError(CubeyardError):
    """It says why, with the last lines of the task that failed."""

    def __init__(self, run: "Run", log: str = "") -> None:
        said = " ".join(filter(None, (f"Run {run.name} ended as {run.phase}.", run.cause, run.next_step)))
        last_states = (line.rstrip("\r").rpartition("\r")[2] for line in log.rstrip("\n").split("\n") if log)
        lines = [said, *(f"    {shortened(line, _LINE_LENGTH)}" for line in last_states), run.url]
        super().__init__("\n".join(map(harmless, lines)))
        self.run = run

    def __reduce__(self) -> tuple[object, ...]:
        """A client cannot leave its process, but a pool's worker must be able to report this."""
        return CubeyardError, self.args


class WaitTimeoutError(CubeyardError, TimeoutError):
    """Only the waiting has ended. What was waited for goes on."""
