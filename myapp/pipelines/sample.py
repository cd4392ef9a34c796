"""The pipeline that the home page offers."""

from contextlib import suppress
from importlib.resources import files

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.reading import parse_value
from myapp.accounts.actors import Actor
from myapp.errors import ConflictError
from myapp.pipelines.content import Content, content_from_graph
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.keeping import add_pipeline, add_version, versions_of
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.projects.access import require_project

SAMPLE_NAME = "Sample pipeline"
_DESCRIPTION = "Trains a classifier on a small table and evaluates it. It needs no network."
_NOTE = "The sample"


def sample_content(session: Session, project_id: int) -> Content:
    graph = PipelineGraph.model_validate(parse_value(files(__package__).joinpath("sample.yaml").read_text("utf-8")))
    return content_from_graph(session, project_id, graph)


def keep_sample(session: Session, actor: Actor, project_name: str, content: Content) -> PipelineVersion:
    """The version that is the sample as it was shipped, whatever has been saved on top of it since."""
    project = require_project(session, actor, project_name, "developer")
    with suppress(ConflictError):
        add_pipeline(session, actor, project_name, SAMPLE_NAME, _DESCRIPTION, content, _NOTE)
    pipeline = session.scalars(select(Pipeline).filter_by(project_id=project.id, name=SAMPLE_NAME)).one()
    shipped = session.scalar(versions_of(pipeline).filter_by(note=_NOTE).order_by(PipelineVersion.id.desc()).limit(1))
    if shipped and shipped.content["workflow"] == content.workflow:
        return shipped
    return add_version(session, actor, pipeline, content, None, _NOTE).version
