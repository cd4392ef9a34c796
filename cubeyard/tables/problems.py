"""Why a table is refused, and the choices that would let it be read."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple


class Choice(NamedTuple):
    label: str
    options: dict[str, Any]
    """Fields of `ReadOptions`, to be laid over those that were given."""


SKIP = Choice("Skip malformed rows, and list them", {"bad_rows": "skip"})


class TableError(Exception):
    """`message` names the line, and the file if there are several. `fix` says how to mend the file itself."""

    def __init__(self, message: str, fix: str = "", *, line: int | None = None, choices: Sequence[Choice] = ()) -> None:
        super().__init__(message)
        self.message, self.fix, self.line, self.choices = message, fix, line, list(choices)
        self.file: str | None = None

    @property
    def next_step(self) -> str:
        """The fix, and the options that make each choice."""
        ways = [
            f"{name} to {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for choice in self.choices
            for name, value in choice.options.items()
        ]
        if not ways:
            return self.fix
        return f"{self.fix} {'Or set' if self.fix else 'Set'} the option {', or '.join(ways)}.".lstrip()

    def in_file(self, name: str, *, is_one_of_many: bool) -> "TableError":
        if self.file is None:
            self.file, self.message = name, f"{name}: {self.message}" if is_one_of_many else self.message
        return self

    def __str__(self) -> str:
        return f"{self.message} {self.next_step}"
