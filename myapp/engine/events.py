"""What the engine is told."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from cubeyard.workflow.models import Outputs
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.state import MemberState


@dataclass(frozen=True)
class Report:
    """News of a task. A report that is repeated after a restart changes nothing."""

    run_id: str
    task_id: str
    at: datetime


@dataclass(frozen=True)
class Held(Report):
    """The task cannot start yet."""

    diagnosis: Diagnosis


@dataclass(frozen=True)
class Granted(Report):
    resources: str
    """What it was given, in words."""


@dataclass(frozen=True)
class Warned(Report):
    text: str


@dataclass(frozen=True)
class Reported(Report):
    """The task has printed an event for the timeline."""

    number: int
    """Counts from 1."""
    text: str


@dataclass(frozen=True)
class InputsStaged(Report):
    artifacts: int
    size: int


@dataclass(frozen=True)
class Started(Report):
    pass


@dataclass(frozen=True)
class Ready(Report):
    """A daemon has started and passed its readiness probes."""

    address: str


@dataclass(frozen=True)
class ContainerChanged(Report):
    """A member of a containerSet started or ended."""

    container: str
    phase: Literal["Running", "Succeeded", "Failed", "Error"]
    message: str = ""


@dataclass(frozen=True)
class MemberChanged(Report):
    """A member of a gang started or ended."""

    member: MemberState


@dataclass(frozen=True)
class Ended(Report):
    """No process of the task is left, and its outputs and logs are saved."""

    phase: Literal["Succeeded", "Failed", "Error"]
    message: str = ""
    """As Argo words it, since retry expressions read it: `main: Error (exit code 1)`."""
    outputs: Outputs | None = None
    diagnosis: Diagnosis | None = None
    log_sizes: Mapping[str, int] = field(default_factory=dict)
    """The bytes in each container's archived log. Empty logs are left out and not archived."""
    usage: Mapping[str, float] | None = None
    """What the backend measured. The engine only keeps it on the node."""


@dataclass(frozen=True)
class LocksAnswered:
    holder: str
    outcome: Literal["granted", "waiting", "refused"]
    diagnosis: Diagnosis | None = None


@dataclass(frozen=True)
class CacheAnswered:
    node_id: str
    outputs: Outputs | None
    """None on a miss."""


@dataclass(frozen=True)
class Resumed:
    """A user lets a suspend step go on."""

    node_id: str
    parameters: Mapping[str, str]


@dataclass(frozen=True)
class Steered:
    """What the users want of the run as a whole."""

    suspended: bool
    shutdown: Literal["Stop", "Terminate"] | None = None
    shutdown_at: datetime | None = None


Event = Report | LocksAnswered | CacheAnswered | Resumed | Steered
