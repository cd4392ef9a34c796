"""All that the leader's rules know of a service at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from myapp.serving.models import ReplicaPhase, RevisionPhase, Role
from myapp.serving.specs import Metric, Rollout, Scaling
from myapp.serving.traffic.loads import Load

LOAD_SPAN = timedelta(seconds=10)
ERROR_SPAN = timedelta(minutes=1)
CRASH_SPAN = timedelta(minutes=10)
_DEMAND_LASTS = timedelta(seconds=10)


@dataclass(frozen=True)
class Why:
    reason: str
    cause: str
    """One or more sentences."""
    next_step: str | None = None


@dataclass(frozen=True)
class Crash:
    """A replica failed by its own fault."""

    why: Why
    at: datetime
    was_ready: bool


@dataclass(frozen=True)
class ReplicaFacts:
    phase: ReplicaPhase
    created_at: datetime
    ready_at: datetime | None = None
    obstacle: Why | None = None
    usage: Mapping[Metric, float] = field(default_factory=dict)
    """Percentages of what it asked for, as far as they are known and fresh."""


@dataclass(frozen=True)
class RevisionFacts:
    """Of one that is live."""

    id: int
    label: str
    role: Role
    phase: RevisionPhase
    rollout: Rollout
    wanted: int = 0
    is_delegated: bool = False
    note: Why | None = None
    """What its row says of why it waits."""
    trouble: Why | None = None
    """Why its cluster has no fleet."""
    replicas: tuple[ReplicaFacts, ...] = ()
    """Those that have not ended."""
    crashes: tuple[Crash, ...] = ()
    """Within `CRASH_SPAN`, oldest first."""
    demanded_at: datetime | None = None
    used_at: datetime | None = None
    """Read only if its service may scale to zero."""
    load: Load = field(default_factory=Load)
    """Over `LOAD_SPAN`."""
    record: Load = field(default_factory=Load)
    """Over `ERROR_SPAN`. Read only while its service has a canary or a replacement."""

    def in_phase(self, *phases: ReplicaPhase) -> list[ReplicaFacts]:
        return [each for each in self.replicas if each.phase in phases]

    @property
    def title(self) -> str:
        """Its label, to begin a sentence."""
        return self.label[:1].upper() + self.label[1:]

    @property
    def ready(self) -> int:
        return len(self.in_phase("Ready"))

    @property
    def occupied(self) -> int:
        """The places that its replicas have, or are about to."""
        return max(self.wanted, len(self.replicas))


@dataclass(frozen=True)
class Situation:
    now: datetime
    scaling: Scaling
    revisions: tuple[RevisionFacts, ...]
    is_stopped: bool = False

    @property
    def is_demanded(self) -> bool:
        """A request waits for a replica, or did a moment ago."""
        return any(each.demanded_at and self.now - each.demanded_at < _DEMAND_LASTS for each in self.revisions)
