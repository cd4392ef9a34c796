"""Sizes are Kubernetes quantities, as a Workflow has them. Measurements are in cores and bytes."""

from datetime import datetime

from pydantic import Field

from myapp.rest import Input, View
from myapp.sizing.amounts import Resource
from myapp.sizing.declared import Obstacle
from myapp.sizing.evidence import RUNS_USED
from myapp.sizing.models import Reason
from myapp.sizing.recommending import DEFAULT_MIN_RUNS


class ResourceAdvice(View):
    request: str | None
    limit: str | None
    recommended: str | None
    """The request. Null while there are too few runs."""
    runs: int
    """In how many the task succeeded and this was measured."""
    median: float | None
    p95: float | None
    peak: float | None
    """Of the runs' figures, in cores or bytes. A run's figure is the highest among a loop's items."""
    starved_runs: int
    """In how many it ran out of memory, or its CPU was held at its limit."""
    saving: float | None
    """Core-hours or GiB-hours in each run, over all items. Negative if it needs more."""


class TaskAdvice(View):
    template: str
    title: str
    items: int
    """The most times that it ran in one run."""
    is_gang: bool
    """Then the sizes are those of each member. One whose roles have their own sizes gets no advice."""
    obstacle: Obstacle | None
    """Why no schedule can change its size."""
    cpu: ResourceAdvice
    memory: ResourceAdvice


class PipelineSizing(View):
    version: int
    min_runs: int
    tasks: list[TaskAdvice]


class BoundsInput(Input):
    min: str = Field(max_length=64)
    max: str = Field(max_length=64)


class SizingInput(Input):
    enabled: bool = True
    cpu: BoundsInput | None = None
    """Without bounds, it is left as the pipeline has it."""
    memory: BoundsInput | None = None
    min_runs: int = Field(default=DEFAULT_MIN_RUNS, ge=1, le=RUNS_USED)
    """With fewer measured runs, only an OOM kill changes anything."""


class SizeBounds(View):
    min: str
    max: str


class SizeInForce(View):
    template: str
    title: str
    resource: Resource
    declared: str | None
    request: str | None
    """What the schedule's runs ask for."""
    rests_until: datetime | None
    """After an undo: until then only a new OOM kill changes it."""


class ScheduleSizing(View):
    enabled: bool
    cpu: SizeBounds | None
    memory: SizeBounds | None
    min_runs: int
    sizes: list[SizeInForce]
    """Those that differ from the pipeline's, or rest."""


class SizeChange(View):
    id: int
    template: str
    title: str
    resource: Resource
    before: str | None
    after: str
    reason: Reason
    cause: str
    run: str | None
    """The id of the first run that had it."""
    created_at: datetime
    undoable: bool
    undone_at: datetime | None
    undone_by: str | None
