"""Routes that list, make, rename and delete pipelines, and check a graph."""

from myapp.pipelines.api.fields import Words
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.views import GraphVerdict, PipelineView
from myapp.rest import Call, Input, Page, PageQuery, Router

router = Router("Pipelines")


class PipelineQuery(PageQuery):
    search: Words = ""
    """A part of the name or the description."""


class PipelineInput(Input):
    name: str
    description: Words = ""


class NewPipelineInput(PipelineInput):
    graph: PipelineGraph | None = None
    """Of version 1, which is otherwise empty."""
    note: Words = ""


class PipelineUploadQuery(Input):
    name: str = ""
    """By default the name that the file gives itself."""
    description: Words = ""
    note: Words = ""
    file: Words = ""
    """What problems call the file."""


class GraphInput(Input):
    graph: PipelineGraph


@router.get("/projects/{project}/pipelines")
def list_pipelines(call: Call, project: str, query: PipelineQuery) -> Page[PipelineView]:
    """A project's pipelines, newest first."""
    raise NotImplementedError


@router.post("/projects/{project}/pipelines", status=201)
def create_pipeline(call: Call, project: str, body: NewPipelineInput) -> PipelineView:
    """Make a pipeline with its first version. For developers."""
    raise NotImplementedError


@router.post("/projects/{project}/pipelines/check")
def check_pipeline_graph(call: Call, project: str, body: GraphInput) -> GraphVerdict:
    """List a graph's problems, and store nothing. For developers."""
    raise NotImplementedError


@router.post("/projects/{project}/pipelines/upload", status=201)
def upload_pipeline(call: Call, project: str, query: PipelineUploadQuery, body: bytes) -> PipelineView:
    """Make a pipeline of an Argo or KFP file: YAML, JSON, zip or tar.gz. For developers."""
    raise NotImplementedError


@router.get("/projects/{project}/pipelines/{pipeline}")
def get_pipeline(call: Call, project: str, pipeline: int) -> PipelineView:
    """A pipeline."""
    raise NotImplementedError


@router.put("/projects/{project}/pipelines/{pipeline}")
def rename_pipeline(call: Call, project: str, pipeline: int, body: PipelineInput) -> PipelineView:
    """Change a pipeline's name and description. For developers."""
    raise NotImplementedError


@router.delete("/projects/{project}/pipelines/{pipeline}")
def delete_pipeline(call: Call, project: str, pipeline: int) -> None:
    """Delete a pipeline with its versions. Its runs stay. For developers."""
    raise NotImplementedError
