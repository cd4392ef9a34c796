"""Routes that run a version or a part of it, and outline a run."""

from typing import Literal

from pydantic import Field

from myapp.clusters.models import LOCAL_CLUSTER
from myapp.pipelines.api.fields import Words
from myapp.pipelines.views import Outline, SourceRuns
from myapp.rest import Call, Input, Router
from myapp.runs.views import SubmittedRun

router = Router("Pipelines")
_VERSION = "/projects/{project}/pipelines/{pipeline}/versions/{version}"


class PipelinePart(Input):
    task: Words
    """The task's id."""
    mode: Literal["only", "from"]
    """That task alone, or with all that follow it."""


class PartialRunInput(PipelinePart):
    source_run: Words | None = None
    """The run that gives the outputs of the tasks left out, and the values of parameters that are not given."""


class PipelineRunInput(Input):
    parameters: dict[str, str] = Field(default={})
    """One that is left out takes its default. A problem with one has the path `["body", "parameters", NAME]`."""
    experiment: Words | None = None
    """It is made if it does not exist."""
    cluster: Words = LOCAL_CLUSTER
    labels: dict[str, str] = Field(default={}, max_length=32)
    partial: PartialRunInput | None = None


@router.post(_VERSION + "/runs", status=201, headers=("Idempotency-Key",))
def run_pipeline_version(call: Call, project: str, pipeline: int, version: int, body: PipelineRunInput) -> SubmittedRun:
    """Start a run of a version, or of a part of it. For developers.

    Requests with the same `Idempotency-Key` header make one run in a project.
    """
    raise NotImplementedError


@router.get(_VERSION + "/source-runs")
def list_source_runs(call: Call, project: str, pipeline: int, version: int, query: PipelinePart) -> SourceRuns:
    """The earlier runs that can give a part of this version its inputs."""
    raise NotImplementedError


@router.post("/projects/{project}/sample", status=201, headers=("Idempotency-Key",))
def run_sample_pipeline(call: Call, project: str) -> SubmittedRun:
    """Start the sample pipeline, and make it first if the project lacks it. For developers."""
    raise NotImplementedError


@router.get("/runs/{run}/outline")
def get_run_outline(call: Call, run: str) -> Outline:
    """The tasks of a run's Workflow, also those that have not started."""
    raise NotImplementedError
