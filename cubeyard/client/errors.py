"""What a call can end in."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cubeyard.wording import harmless, shortened
from cubeyard.workflow.problems import Problem

if TYPE_CHECKING:
    from cubeyard.client.images import ImageBuild
    from cubeyard.client.operations import Operation
    from cubeyard.client.run import Run
    from cubeyard.client.studies import Study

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


class WorkloadFailedError(CubeyardError):
    """A notebook or another workload has failed. It says why."""


class RolloutFailedError(CubeyardError):
    """A service's new revision failed or was withdrawn. It says why."""


class StudyFailedError(CubeyardError):
    """It has no best trial to give, and says why."""

    def __init__(self, study: "Study") -> None:
        state = "has failed" if study.state == "failed" else f"is {study.state}"
        said = filter(None, (f"The study {study.name!r} {state}.", study.cause, study.next_step, study.url))
        super().__init__("\n".join(map(harmless, said)))
        self.study = study

    def __reduce__(self) -> tuple[object, ...]:
        return CubeyardError, self.args


class BuildFailedError(CubeyardError):
    """It says why, with the last lines of the step that failed."""

    def __init__(self, build: "ImageBuild") -> None:
        said, *lines = f"Build {build.id} ended as {build.phase}. {build.cause or ''}".strip().split("\n")
        super().__init__("\n".join(map(harmless, [said, *(f"    {line}" for line in lines), build.url])))
        self.build = build

    def __reduce__(self) -> tuple[object, ...]:
        return CubeyardError, self.args


class OperationFailedError(CubeyardError):
    """It failed or was cancelled. Each of the `choices` has a `label`, and the `options` with which to ask again."""

    def __init__(self, operation: "Operation") -> None:
        failure = operation.failure or {}
        self.operation, self.code, self.details = operation, failure["code"], failure["details"]
        self.message, self.next_step, self.choices = failure["message"], failure["next_step"], failure["choices"]
        offered = (f"    {each['label']}: {each['options']}" for each in self.choices)
        super().__init__("\n".join(map(harmless, [f"{self.message} {self.next_step or ''}".rstrip(), *offered])))

    def __reduce__(self) -> tuple[object, ...]:
        return CubeyardError, self.args


class WaitTimeoutError(CubeyardError, TimeoutError):
    """Only the waiting has ended. What was waited for goes on."""
