"""All that must be stored for a run to go on after a restart."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal, NotRequired, TypedDict

from cubeyard.workflow.models import Inputs, Outputs, TemplateRef
from myapp.engine.diagnosis import Diagnosis


class Phase(StrEnum):
    PENDING = "Pending"
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    ERROR = "Error"
    SKIPPED = "Skipped"
    OMITTED = "Omitted"


ACTIVE = frozenset({Phase.PENDING, Phase.RUNNING})
UNSUCCESSFUL = frozenset({Phase.FAILED, Phase.ERROR})
PASSED_OVER = frozenset({Phase.SKIPPED, Phase.OMITTED})


class NodeType(StrEnum):
    POD = "Pod"
    CONTAINER = "Container"
    HTTP = "HTTP"
    SUSPEND = "Suspend"
    STEPS = "Steps"
    STEP_GROUP = "StepGroup"
    DAG = "DAG"
    TASK_GROUP = "TaskGroup"
    RETRY = "Retry"
    SKIPPED = "Skipped"


TASK_TYPES = frozenset({NodeType.POD, NodeType.HTTP, NodeType.SUSPEND})
"""The nodes that do work themselves, and that a run's progress counts."""


@dataclass(frozen=True)
class Memoization:
    cache: str
    key: str
    hit: bool


class MemberState(TypedDict):
    """Of a gang. The keys are stored data."""

    rank: int
    name: str
    phase: Literal["Pending", "Running", "Succeeded", "Failed", "Stopped"]
    exit_code: NotRequired[int]
    message: NotRequired[str]
    """Why it waits or failed, as a clause."""
    pod: NotRequired[str]
    usage: NotRequired[dict[str, float]]
    """As a node's."""


class GangState(TypedDict):
    framework: str
    members: list[MemberState]
    """By rank."""


@dataclass(slots=True, eq=False)
class Node:
    number: int
    """Its place in the order of creation."""
    id: str
    name: str
    display_name: str
    type: NodeType
    phase: Phase
    started_at: datetime
    owner_id: str | None = None
    """The node that it is a part of: a task's DAG, an attempt's Retry, a hook's step."""
    boundary_id: str | None = None
    parents: list[str] = field(default_factory=list)
    """Argo's `children`, kept from the other end so that a wide loop's node is not rewritten for each item."""
    outbound: list[str] = field(default_factory=list)
    template_name: str | None = None
    template_ref: TemplateRef | None = None
    template_scope: str = ""
    message: str = ""
    diagnosis: Diagnosis | None = None
    culprit_id: str | None = None
    """The node below it whose failure made it fail."""
    running_at: datetime | None = None
    finished_at: datetime | None = None
    inputs: Inputs | None = None
    outputs: Outputs | None = None
    hooked: bool = False
    retried: bool = False
    address: str | None = None
    """Set once a daemon is ready."""
    memoization: Memoization | None = None
    task_id: str | None = None
    host: str | None = None
    """The cluster's node that its pod was given to."""
    logs: dict[str, int] = field(default_factory=dict)
    """The task's containers and, once it has ended, the size of each one's log."""
    reported: int = 0
    """How many of the events that the task printed are on the timeline."""
    loop_items: dict[str, list[str]] = field(default_factory=dict)
    """Each loop's items as JSON, so that a restart sees the same ones."""
    usage: dict[str, float] | None = None
    """Of a local task that has ended: `seconds`, `cpu_seconds`, `memory_mean` and `memory_peak`."""
    gang: GangState | None = None

    @property
    def finished(self) -> bool:
        return self.phase not in ACTIVE

    @property
    def unsuccessful(self) -> bool:
        return self.phase in UNSUCCESSFUL

    @property
    def is_setup_fault(self) -> bool:
        """It ended in Error before any work began. Argo lets no `continueOn` of a step cover that."""
        own = self.phase is Phase.ERROR and self.task_id is None and self.culprit_id is None
        return own and not (self.diagnosis and self.diagnosis.reason == "RecursionTooDeep")

    @property
    def daemoned(self) -> bool:
        return self.address is not None and self.phase is Phase.RUNNING


@dataclass
class RunState:
    phase: Phase = Phase.PENDING
    message: str = ""
    diagnosis: Diagnosis | None = None
    culprit_id: str | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    outputs: Outputs = field(default_factory=lambda: Outputs())
    parameters: dict[str, str] = field(default_factory=dict)
    """The workflow's, as first read: a ConfigMap may have changed by the time of a restart."""
    attempt: int = 1
    """Counts retries of the whole run, and keeps their tasks' ids apart."""
    suspended: bool = False
    shutdown: Literal["Stop", "Terminate"] | None = None
    shutdown_at: datetime | None = None
    nodes: list[Node] = field(default_factory=list)
    next_number: int = 0

    @property
    def paused(self) -> bool:
        """A stop outranks a suspension, or the exit handlers would never start."""
        return self.suspended and not self.shutdown
