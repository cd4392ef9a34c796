"""What the rules decide, and the little that they remember from turn to turn."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from myapp.serving.control.facts import RevisionFacts, Situation, Why
from myapp.serving.control.stabilizing import Stabilizer
from myapp.serving.models import Role


@dataclass(frozen=True)
class Serve:
    """Its first replica is ready."""


@dataclass(frozen=True)
class TakeOver:
    """It becomes the stable one."""


@dataclass(frozen=True)
class End:
    phase: Literal["Retired", "Failed"]
    why: Why


@dataclass(frozen=True)
class Scale:
    replicas: int
    because: str
    """A clause."""


@dataclass(frozen=True)
class Note:
    why: Why | None


Change = Serve | TakeOver | End | Scale | Note


@dataclass
class Memory:
    """A new leader has none, which only makes it wait longer before it takes a replica away."""

    stabilizers: dict[int | None, Stabilizer] = field(default_factory=dict)
    """By the id of a canary or a shadow. The stable revision and its replacement share that of None."""
    replacing_since: dict[int, datetime] = field(default_factory=dict)


class Plan:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.live = list(situation.revisions)
        """Without those that it ends."""
        self.changes: list[tuple[int, Change]] = []
        """In order, each with the id of its revision."""

    @property
    def is_empty(self) -> bool:
        return not self.changes

    def with_role(self, *roles: Role) -> list[RevisionFacts]:
        return [each for each in self.live if each.role in roles]

    def only(self, role: Literal["stable", "next"]) -> RevisionFacts | None:
        return next(iter(self.with_role(role)), None)

    def add(self, revision: RevisionFacts, change: Change) -> None:
        self.changes.append((revision.id, change))
        if isinstance(change, End):
            self.live.remove(revision)

    def scale(self, revision: RevisionFacts, replicas: int, because: str) -> None:
        """Only one controller owns a count."""
        if replicas != revision.wanted and not revision.is_delegated:
            self.add(revision, Scale(replicas, because))
