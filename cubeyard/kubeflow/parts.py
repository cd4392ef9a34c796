"""A value of the user's file, together with its place."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cubeyard.workflow.validation.report import Place


@dataclass(frozen=True)
class Part:
    """`part / "name"` is one of its fields, whose value is None if the file lacks it."""

    value: Any
    place: Place

    def __truediv__(self, key: str) -> "Part":
        return Part(self.value.get(key) if isinstance(self.value, dict) else None, self.place / key)

    def __bool__(self) -> bool:
        """Whether the file holds it, even if empty."""
        return self.value is not None

    def __iter__(self) -> Iterator["Part"]:
        for index, entry in enumerate(self.value if isinstance(self.value, list) else ()):
            yield Part(entry, self.place / index)

    def members(self) -> dict[str, "Part"]:
        return {key: self / key for key in (self.value if isinstance(self.value, dict) else ())}

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def number(self) -> int:
        """Protocol Buffers' JSON writes some whole numbers as text, and others with a point."""
        return int(self.value or 0)

    def refuse(self, message: str, fix: str = "Compile the pipeline again with kfp.") -> None:
        self.place.error(message, fix)
