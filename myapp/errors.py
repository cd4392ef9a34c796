"""The ways in which logic refuses a request. The web server turns them into 4xx, the command line into exit code 2."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from cubeyard.workflow.problems import Problem


class RefusedError(Exception):
    """The message is for the user: it says what happened, to what, and what to do."""

    code: ClassVar[str]
    status: ClassVar[int]

    def __init__(self, message: str, problems: Iterable[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems)


class InvalidInputError(RefusedError):
    code, status = "invalid_input", 400


class UnauthenticatedError(RefusedError):
    code, status = "unauthenticated", 401


class ForbiddenError(RefusedError):
    code, status = "forbidden", 403


class NotFoundError(RefusedError):
    """Also stands for what exists but is hidden from the caller."""

    code, status = "not_found", 404


class ConflictError(RefusedError):
    """The request is sound, but the present state does not allow it."""

    code, status = "conflict", 409


class AlreadyExistsError(ConflictError):
    code = "already_exists"


class OutdatedError(ConflictError):
    """A change to something that has changed since the caller read it."""

    code = "outdated"


class TooLargeError(RefusedError):
    code, status = "too_large", 413


class UpgradeRequiredError(RefusedError):
    code, status = "upgrade_required", 426


class ThrottledError(RefusedError):
    code, status = "too_many_requests", 429

    def __init__(self, message: str, retry_after_seconds: int) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """A refusal from this block names the field of the request's body, so that a form can show it there."""
    try:
        yield
    except RefusedError as error:
        error.problems = error.problems or [Problem(str(error), path=("body", field))]
        raise


class RangeError(RefusedError):
    code, status = "range_not_satisfiable", 416

    def __init__(self, size: int) -> None:
        super().__init__(f"The range lies beyond the file's {size:,} bytes.")
        self.size = size


class DiskFullError(RefusedError):
    code, status = "disk_full", 507


class UnsupportedError(RefusedError):
    """A part of another system's API that has no meaning here."""

    code, status = "unsupported", 501


class DeposedError(Exception):
    """A write by a process that has lost its lease. It is no refusal of a user: the writer has to stop."""


class UnavailableError(RefusedError):
    """A server that the platform needs does not answer."""

    code, status = "unavailable", 503
