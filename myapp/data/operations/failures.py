"""How an operation fails."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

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


def failure_of(code: str, message: str, next_step: str | None = None) -> dict[str, Any]:
    return {"code": code, "message": message, "next_step": next_step, "choices": [], "details": {}}
