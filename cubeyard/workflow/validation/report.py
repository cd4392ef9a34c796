"""Collects problems, and gives each its file and line."""

import difflib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from cubeyard.workflow.document import Document
from cubeyard.workflow.limits import MAX_PROBLEMS
from cubeyard.workflow.problems import FieldPath, Problem

_LONGEST_QUOTE = 100
_COMPARISONS = 40_000  # of names, for one document: about a second, however many names and mistakes it has


class Report:
    def __init__(self) -> None:
        self._problems: dict[Problem, None] = {}
        self._counts = {"error": 0, "warning": 0}
        self._comparisons_left = _COMPARISONS

    def add(self, problem: Problem) -> None:
        if problem not in self._problems:
            self._counts[problem.severity] += 1
            if self._counts[problem.severity] <= MAX_PROBLEMS:
                self._problems[problem] = None

    def can_compare(self, candidates: Collection[str]) -> bool:
        """Takes one pass over `candidates` from the budget, and says whether it could afford it."""
        if self._comparisons_left > 0:
            self._comparisons_left -= len(candidates)
        return self._comparisons_left > 0

    def nearest(self, word: str, candidates: Collection[str]) -> str | None:
        if len(word) > 2 * _LONGEST_QUOTE or not self.can_compare(candidates):
            return None
        by_folded = {candidate.lower(): candidate for candidate in candidates if candidate != word}
        matches = difflib.get_close_matches(word.lower(), by_folded, n=1)
        return by_folded[matches[0]] if matches else None

    def problems(self, file: str) -> list[Problem]:
        """In order of line, those of `file` first."""
        listed = sorted(self._problems, key=lambda problem: (problem.file != file, problem.file, problem.line or 0))
        if (unlisted := sum(max(0, count - MAX_PROBLEMS) for count in self._counts.values())) > 0:
            listed.append(Problem(f"{unlisted:,} more problems are not listed.", "Mend these first.", "warning", file))
        return listed


@dataclass(eq=False)
class Origin:
    """A document under check."""

    report: Report
    document: Document
    label: str = ""
    """Put before each message where a file and line cannot tell which document is meant."""
    dropped: set[FieldPath] = field(default_factory=set)
    """Values of the wrong shape. Later checks do not see them, so what they say of them would mislead."""
    incomplete: set[FieldPath] = field(default_factory=set)
    """Mappings that lost a field in that way."""


@dataclass(slots=True)
class Place:
    """A value of a document. `place / "name"` is one of its fields."""

    origin: Origin
    path: FieldPath = ()

    def __truediv__(self, part: str | int) -> "Place":
        return Place(self.origin, (*self.path, part))

    def __str__(self) -> str:
        text = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:_LONGEST_QUOTE]}" for part in self.path)
        return text.removeprefix(".") or "the document"

    def error(self, message: str, fix: str) -> None:
        self.report("error", message, fix)

    def warning(self, message: str, fix: str) -> None:
        self.report("warning", message, fix)

    def report(self, severity: Literal["error", "warning"], message: str, fix: str) -> None:
        origin, path = self.origin, self.path
        if path in origin.incomplete or any(path[:length] in origin.dropped for length in range(len(path) + 1)):
            return
        line = origin.document.line_of(path)
        origin.report.add(Problem(origin.label + message, fix, severity, origin.document.file, line, path))

    def suggest(self, word: str, candidates: Collection[str], otherwise: str) -> str:
        nearest = self.origin.report.nearest(word, candidates)
        return f"Did you mean {quote(nearest)}?" if nearest else otherwise


def quote(text: str) -> str:
    return repr(shortened(text))


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
