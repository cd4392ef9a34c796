"""What the API says of use. CPU is in cores, memory in bytes, and a GPU's load from 0 to 1."""

from datetime import datetime
from typing import Literal

from myapp.monitoring.models import Gap
from myapp.rest import View

Grouping = Literal["project", "user"]


class CpuUsage(View):
    request: float | None
    limit: float | None
    mean: float | None
    p95: float | None
    """It used no more than this for 95% of its time."""


class MemoryUsage(View):
    request: int | None
    limit: int | None
    mean: int | None
    peak: int | None


class GpuUsage(View):
    request: int
    """How many devices it has."""
    mean: float | None
    """Their load."""
    memory_peak: int | None


class UsageNote(View):
    reason: Gap
    message: str


class UsageFigures(View):
    phase: str
    started_at: datetime
    finished_at: datetime | None
    out_of_memory: bool
    cpu: CpuUsage
    memory: MemoryUsage
    gpu: GpuUsage | None
    note: UsageNote | None
    """Why figures are missing."""


class MemberUsageView(UsageFigures):
    rank: int
    name: str


class TaskUsageView(UsageFigures):
    """A gang's figures are the sums of its members', whose peaks need not have come at one time."""

    node_id: str
    node_number: int
    attempt: int
    label: str
    members: list[MemberUsageView]
    """Of a gang, by rank."""


class SampleView(View):
    at: datetime
    """The end of the stretch that it stands for."""
    seconds: float
    cpu: float | None
    cpu_peak: float | None
    memory: int
    memory_peak: int
    gpu: float | None
    gpu_memory: int | None


class TaskUsageDetails(TaskUsageView):
    member: str | None
    """The one that was asked for. The figures and the samples are then its own."""
    samples: list[SampleView]
    """Oldest first."""


class Hours(View):
    requested: float
    used: float | None
    """Null if no task was measured."""


class UsageTotal(View):
    tasks: int
    measured_tasks: int
    """The others count only towards what was requested."""
    cpu_hours: Hours
    memory_gib_hours: Hours
    gpu_hours: Hours


class UsageRow(UsageTotal):
    name: str | None
    """The project's or the user's. Null for users who were deleted."""


class UsageReport(View):
    since: datetime
    until: datetime
    by: Grouping
    items: list[UsageRow]
    total: UsageTotal
