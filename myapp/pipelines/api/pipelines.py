"""Routes that list, make, rename and delete pipelines, and check a graph."""

from functools import partial

from myapp.pipelines.api.fields import BriefText
from myapp.pipelines.checking import check_graph, has_errors
from myapp.pipelines.content import content_from_graph, context_for
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.keeping import add_pipeline, describe_pipeline, find_pipelines, remove_pipeline, require_pipeline
from myapp.pipelines.models import Pipeline
from myapp.pipelines.presenting import pipeline_view
from myapp.pipelines.uploading import read_upload
from myapp.pipelines.views import GraphVerdict, PipelineView
from myapp.projects.access import require_project
from myapp.rest import Call, Input, Page, PageQuery, Router, paginate

router = Router("Pipelines")


class PipelineQuery(PageQuery):
    search: BriefText = ""
    """A part of the name or the description."""


class PipelineInput(Input):
    name: str
    description: BriefText = ""


class NewPipelineInput(PipelineInput):
    graph: PipelineGraph | None = None
    """Of version 1, which is otherwise empty."""
    note: BriefText = ""


class PipelineUploadQuery(Input):
    name: str = ""
    """By default the name that the file gives itself."""
    description: BriefText = ""
    note: BriefText = ""
    file: BriefText = ""
    """What problems call the file."""


class GraphInput(Input):
    graph: PipelineGraph


@router.get("/projects/{project}/pipelines")
def list_pipelines(call: Call, project: str, query: PipelineQuery) -> Page[PipelineView]:
    """A project's pipelines, newest first."""
    rows = find_pipelines(call.session, call.actor, project, query.search)
    return paginate(call.session, rows, query, Pipeline.id, partial(pipeline_view, call.session), newest_first=True)


@router.post("/projects/{project}/pipelines", status=201)
def create_pipeline(call: Call, project: str, body: NewPipelineInput) -> PipelineView:
    """Make a pipeline with its first version. For developers."""
    with call.installation.database.read() as session:  # compiling is slow, and must not hold the write lock
        project_id = require_project(session, call.actor, project, "developer").id
        content = content_from_graph(session, project_id, body.graph or PipelineGraph())
    made = add_pipeline(call.session, call.actor, project, body.name, body.description, content, body.note)
    return pipeline_view(call.session, made)


@router.post("/projects/{project}/pipelines/check")
def check_pipeline_graph(call: Call, project: str, body: GraphInput) -> GraphVerdict:
    """List a graph's problems, and store nothing. For developers."""
    with call.installation.database.read() as session:
        context = context_for(session, require_project(session, call.actor, project, "developer").id, body.graph)
    problems = check_graph(context)
    return GraphVerdict(valid=not has_errors(problems), problems=problems)


@router.post("/projects/{project}/pipelines/upload", status=201)
def upload_pipeline(call: Call, project: str, query: PipelineUploadQuery, body: bytes) -> PipelineView:
    """Make a pipeline of an Argo or KFP file: YAML, JSON, zip or tar.gz. For developers."""
    with call.installation.database.read() as session:
        upload = read_upload(session, require_project(session, call.actor, project, "developer").id, body, query.file)
    name, description = query.name or upload.name, query.description or upload.description
    made = add_pipeline(call.session, call.actor, project, name, description, upload.content, query.note)
    return pipeline_view(call.session, made)


@router.get("/projects/{project}/pipelines/{pipeline}")
def get_pipeline(call: Call, project: str, pipeline: int) -> PipelineView:
    """A pipeline."""
    return pipeline_view(call.session, require_pipeline(call.session, call.actor, project, pipeline))


@router.put("/projects/{project}/pipelines/{pipeline}")
def rename_pipeline(call: Call, project: str, pipeline: int, body: PipelineInput) -> PipelineView:
    """Change a pipeline's name and description. For developers."""
    found = require_pipeline(call.session, call.actor, project, pipeline, "developer")
    describe_pipeline(call.session, call.actor, found, body.name, body.description)
    return pipeline_view(call.session, found)


@router.delete("/projects/{project}/pipelines/{pipeline}")
def delete_pipeline(call: Call, project: str, pipeline: int) -> None:
    """Delete a pipeline with its versions. Its runs stay. For developers."""
    remove_pipeline(
        call.session, call.actor, require_pipeline(call.session, call.actor, project, pipeline, "developer")
    )
