"""Why a table is refused, and the choices that would let it be read."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Choice(NamedTuple):
    label: str
    options: dict[str, Any]
    """Fields of `ReadOptions`, to be laid over those that were given."""


class TableError(Exception):
    """`message` names the line, and the file if there are several. `next_step` names the option that helps."""

    def __init__(
        self, message: str, next_step: str, *, line: int | None = None, choices: Sequence[Choice] = ()
    ) -> None:
        super().__init__(message)
        self.message, self.next_step, self.line, self.choices = message, next_step, line, list(choices)
        self.file: str | None = None

    def __str__(self) -> str:
        return f"{self.message} {self.next_step}"
