"""What is wrong with a user's document, where, and how to mend it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

FieldPath = tuple[str | int, ...]
"""The way from a document's root to a value, such as `("spec", "templates", 0, "name")`."""


@dataclass(frozen=True)
class Problem:
    message: str
    fix: str = ""
    severity: Literal["error", "warning"] = "error"
    file: str = ""
    line: int | None = None
    path: FieldPath = ()

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        place = f"line {place}" if self.line and not self.file else place
        return f"{place}{': ' if place else ''}{self.severity}: {self.message} {self.fix}".rstrip()


class InvalidDocumentError(ValueError):
    """A document was refused. `problems` holds every reason."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))
