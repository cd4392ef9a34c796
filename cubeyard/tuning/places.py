"""Keeps the lines of a file for a document that was made from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cubeyard.workflow.document import Document
from cubeyard.workflow.problems import FieldPath

Places = dict[FieldPath, FieldPath]
"""By a path of the new document, where its value stood in the original."""


@dataclass(frozen=True, eq=False)
class Derived(Document):
    original: Document | None = None
    places: Mapping[FieldPath, FieldPath] = field(default_factory=dict)

    def line_of(self, path: FieldPath) -> int | None:
        for length in range(len(path), -1, -1):
            if path[:length] in self.places:
                path = (*self.places[path[:length]], *path[length:])
                break
        return self.original.line_of(path) if self.original else None


def derived(original: Document, body: Mapping[str, Any], places: Places | None = None) -> Document:
    return Derived(dict(body), original.file, original=original, places=places or {})
