"""How an operation fails."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypedDict

from cubeyard.tables.problems import TableError
from myapp.errors import InvalidInputError


class Choice(TypedDict):
    """A way out of a failure: asking again with these options."""

    label: str
    options: dict[str, Any]


class OperationError(InvalidInputError):
    """A handler may raise any RefusedError. This one can also tell what to do, and what there is to choose."""

    def __init__(
        self,
        message: str,
        next_step: str | None = None,
        *,
        choices: Iterable[Choice] = (),
        details: Mapping[str, Any] | None = None,
        code: str = "invalid_input",
    ) -> None:
        super().__init__(f"{message} {next_step}" if next_step else message)
        self.failure = failure_of(code, message, next_step) | {"choices": list(choices), "details": dict(details or {})}


@contextmanager
def explaining_tables() -> Iterator[None]:
    """A table that is refused in this block fails the operation with its line and its choices."""
    try:
        yield
    except TableError as error:
        raise OperationError(
            error.message,
            error.next_step,
            choices=[{"label": choice.label, "options": choice.options} for choice in error.choices],
            details={"file": error.file, "line": error.line},
        ) from None


def failure_of(code: str, message: str, next_step: str | None = None) -> dict[str, Any]:
    return {"code": code, "message": message, "next_step": next_step, "choices": [], "details": {}}
