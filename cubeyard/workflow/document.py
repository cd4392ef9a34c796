"""A document's data, together with where each part of it was written."""

from dataclasses import dataclass, field
from typing import Any

from cubeyard.workflow.problems import FieldPath


class SourceMap(dict[str, Any]):
    """A mapping as it stands in a file, with the line of each key."""

    __slots__ = ("line", "lines")

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}


class SourceList(list[Any]):
    """A list as it stands in a file, with the line of each entry."""

    __slots__ = ("line", "lines")

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: list[int] = []


@dataclass(frozen=True, eq=False)
class Document:
    body: dict[str, Any]
    """Plain JSON data."""

    file: str = ""
    source: SourceMap | None = field(default=None, repr=False)
    is_json: bool = False

    @property
    def kind(self) -> str:
        kind = self.body.get("kind")
        return kind if isinstance(kind, str) else ""

    def line_of(self, path: FieldPath) -> int | None:
        """The line of the value at `path`, or of the nearest one around it that the file holds."""
        if self.source is None:
            return None
        value: object = self.source
        line = self.source.line
        for part in path:
            if isinstance(value, SourceMap) and isinstance(part, str) and part in value:
                line, value = value.lines[part], value[part]
                continue
            if not (isinstance(value, SourceList) and isinstance(part, int) and 0 <= part < len(value)):
                break
            line, value = value.lines[part], value[part]
        return line
