"""The ways in which logic refuses a request. The web server turns them into 4xx, the command line into exit code 2."""

from collections.abc import Iterable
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


class TooLargeError(RefusedError):
    code, status = "too_large", 413
