"""What the API says of pipelines."""

from datetime import datetime
from typing import Literal

from myapp.pipelines.graph import GraphProblem, PipelineGraph
from myapp.pipelines.models import VersionSource
from myapp.rest import View
from myapp.runs.views import RunPhase
from myapp.templates.spec import Argument, TemplateRef


class OutlineNode(View):
    id: str
    """What follows the run's name in the name of its node, less loop items and attempts: `.train`, `[0].a[1].b`."""
    name: str
    """The Argo task's or step's."""
    title: str
    """What to show."""
    parent: str | None
    """The DAG or Steps node that it lies in. Null in the entry point."""
    type: Literal["Pod", "Suspend", "HTTP", "DAG", "Steps"]
    template: str
    """The Argo template's name."""
    loop: bool
    conditional: bool
    skipped: bool
    task: str | None
    """The id of the editor's task."""
    job_template: TemplateRef | None


class OutlineEdge(View):
    source: str
    target: str


class Outline(View):
    """The tasks that a Workflow declares, whether or not they have started."""

    nodes: list[OutlineNode]
    """Parents come first."""
    edges: list[OutlineEdge]
    """Only between nodes of one parent."""
    truncated: bool


class PipelineRunSummary(View):
    id: str
    name: str
    display_name: str | None
    phase: RunPhase
    version: int | None
    creator: str | None
    created_at: datetime
    finished_at: datetime | None


class PipelineVersionSummary(View):
    number: int
    source: VersionSource
    """Only a version from the editor has a graph."""
    author: str | None
    note: str
    restored_from: int | None
    task_count: int
    runnable: bool
    """False if its graph has errors."""
    created_at: datetime


class PipelineVersionView(PipelineVersionSummary):
    graph: PipelineGraph | None
    parameters: list[Argument]
    """The run form."""
    problems: list[GraphProblem]
    """As they were when it was saved."""
    outline: Outline


class PipelineView(View):
    id: int
    name: str
    description: str
    created_at: datetime
    latest: PipelineVersionSummary
    recent_runs: list[PipelineRunSummary]
    """The newest five, newest first."""


class SavedPipelineVersion(View):
    version: PipelineVersionView
    created: bool
    """False if nothing had changed, and `version` is the newest as it was."""


class GraphVerdict(View):
    valid: bool
    """True if all problems are warnings."""
    problems: list[GraphProblem]


class PipelineChange(View):
    kind: Literal["added", "removed", "changed"]
    subject: Literal["task", "parameter", "variable", "template", "pipeline"]
    """A `template` is one of an uploaded Workflow."""
    name: str
    """Empty for the pipeline itself."""
    task: str | None
    """The id of the editor's task."""
    field: str
    """Such as `arguments.NAME`. Empty if the whole subject was added or removed."""
    before: str | None
    after: str | None


class PipelineDiff(View):
    base: int
    version: int
    changes: list[PipelineChange]
    moved: list[str]
    """The ids of the tasks whose place on the canvas changed."""


class SourceRuns(View):
    needed: list[str]
    """The outputs that must come from an earlier run, as `task name / output`. If there are none, give no run."""
    items: list[PipelineRunSummary]
    """The newest runs that have them all."""
