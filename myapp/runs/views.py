"""What the API says of runs. The command line reads the same shapes, so no server library is imported here."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from cubeyard.workflow.problems import Problem

RunPhase = Literal["Pending", "Running", "Succeeded", "Failed", "Error"]
Direction = Literal["inputs", "outputs"]
Part = Literal["nodes", "events", "logs"]
LARGEST_NUMBER = 2**31 - 1


class _View(BaseModel):
    model_config = ConfigDict(
        use_attribute_docstrings=True, json_schema_serialization_defaults_required=True, defer_build=True
    )


class Progress(_View):
    ended: int
    total: int
    """The tasks made so far. It grows as the run unfolds."""


class QueuePlace(_View):
    group: str
    place: int
    """1 is next. It can fall back, when a run with a better claim arrives."""
    length: int
    """How many runs of all projects wait for the group."""


class RunSummary(_View):
    id: str
    name: str
    display_name: str | None = None
    """What its submitter calls it, from the annotation `pipelines.kubeflow.org/run_name`."""
    project: str
    cluster: str
    """Until it is admitted to one of several, the one that it prefers."""
    priority: int = 0
    queue: QueuePlace | None = None
    """Set while it waits for room in a resource group."""
    creator: str | None
    experiment: str | None = None
    phase: RunPhase
    """Pending also when all its tasks wait."""
    message: str
    """The Workflow's `status.message`."""
    reason: str | None
    """A stable word for the cause."""
    cause: str | None
    """Why it waits or failed, as a sentence."""
    next_step: str | None
    cause_node_id: str | None
    progress: Progress
    attempt: int
    """Starts at 1, and each retry of the run adds 1."""
    suspended: bool
    shutdown: Literal["Stop", "Terminate"] | None
    trace_id: str
    labels: dict[str, str]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class MetricView(_View):
    node_id: str
    task: str
    """The node's label."""
    name: str
    value: float | None
    """Null for NaN and the infinities."""
    text: str
    """The number as the task wrote it, with every digit."""
    format: Literal["RAW", "PERCENTAGE"]


class MetricsProblem(_View):
    node_id: str
    task: str
    cause: str


class RunMetrics(_View):
    metrics: list[MetricView]
    problems: list[MetricsProblem]
    truncated: bool
    """The run has more of either. Each task's own can still be asked for."""


class ListedRun(RunSummary):
    metrics: list[MetricView]
    """The first 8."""


class ParameterView(_View):
    name: str
    value: str | None
    """Null while a suspend step waits for it."""
    default: str | None
    enum: list[str]
    description: str


class ArtifactView(_View):
    name: str
    path: str | None
    """Where the task reads or writes it."""
    key: str | None
    """Its place among the project's artifacts."""
    url: str | None
    """Set for an HTTP artifact."""
    archive: Literal["tar", "zip", "none"] | None = None
    """How its template says to pack it. Without that, what a task saves is a .tgz."""
    downloadable: bool


class ValuesView(_View):
    parameters: list[ParameterView]
    artifacts: list[ArtifactView]
    result: str | None
    exit_code: str | None


class RunView(RunSummary):
    parameters: dict[str, str]
    annotations: dict[str, str]
    outputs: ValuesView
    """Those that have a `globalName`."""
    resubmitted_from: str | None
    """The id of the run that it repeats."""
    group: str | None = None
    """The resource group that admitted it."""


class SubmittedRun(_View):
    run: RunView
    warnings: list[Problem]
    created: bool
    """False if an earlier request with the same idempotency key made the run."""


class LogSummary(_View):
    container: str
    size: int | None
    """In bytes. Null until the task has ended."""


class GangMemberView(_View):
    rank: int
    name: str
    """Its role and its index in that, such as `ps-0`. Its own log is the container of this name."""
    phase: Literal["Pending", "Running", "Succeeded", "Failed", "Stopped"]
    """Stopped if it was ended, or never started, because the task was over."""
    exit_code: int | None = None
    message: str | None = None
    """Why it waits or failed, as a clause."""
    pod: str | None = None


class GangView(_View):
    framework: str
    members: list[GangMemberView]
    """By rank."""


class NodeSummary(_View):
    id: str
    """Argo's id. A node that a retry replaced shares it with its successor."""
    number: int
    """Its place in the order of creation, unique in the run."""
    attempt: int
    """The run's attempt that made it."""
    replaced: bool
    name: str
    display_name: str
    label: str
    """What messages call it."""
    type: str
    """Pod, Container, HTTP, Suspend, Steps, StepGroup, DAG, TaskGroup, Retry or Skipped."""
    phase: str
    """A run's phases, Skipped or Omitted."""
    message: str
    reason: str | None
    cause: str | None
    """Why it waits or failed, as a clause."""
    next_step: str | None
    template: str | None
    owner_id: str | None
    """The node that it is a part of. These make the tree."""
    boundary_id: str | None
    """The DAG or Steps node around it."""
    parents: list[str]
    """The nodes that it follows. These make the graph."""
    hook: bool
    cached: bool
    logs: list[LogSummary]
    gang: GangView | None = None
    """Set for a distributed task. Its log `main` has all its members' lines."""
    artifacts: list[str]
    """The names of the outputs that can be downloaded."""
    created_at: datetime
    started_at: datetime | None
    """When its waiting ended."""
    finished_at: datetime | None


class NodeView(NodeSummary):
    inputs: ValuesView
    outputs: ValuesView
    template_ref: dict[str, Any] | None


class EventView(_View):
    id: int
    at: datetime
    attempt: int
    node_id: str | None
    type: str
    level: Literal["info", "warning", "error"]
    message: str
    reason: str | None
    next_step: str | None


class LogText(_View):
    offset: int
    next_offset: int
    """In bytes, as `offset` is."""
    text: str
    """Whole characters, but not always whole lines. Bytes that are not UTF-8 become U+FFFD."""


class LogChunk(LogText):
    node_id: str
    attempt: int
    label: str
    container: str


class RunUpdate(_View):
    run: RunSummary
    nodes: list[NodeSummary]
    """Those that changed. Each takes the place of the one with its `number`."""
    events: list[EventView]
    logs: list[LogChunk]
    """A task's last chunk comes no later than its `ended` event."""


class StreamQuery(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, defer_build=True)

    include: list[Part] = ["nodes", "events"]
    follow: bool = True
    """If false, end as soon as all that exists has been sent."""
    attempt: int | None = Field(default=None, ge=1, le=LARGEST_NUMBER)
    """Only the events and logs of this attempt. Without it, the logs of replaced nodes are left out."""
    task: str | None = None
    """Only the logs of the nodes of this name and of those inside them. The stream ends when they have."""
    container: str | None = None
    """Only the logs of this container, or of this member of a gang. Without it, a gang gives only `main`."""
    tail: int | None = Field(default=None, ge=0, le=LARGEST_NUMBER)
    """Of the logs that exist when the stream opens, only so many last lines."""
