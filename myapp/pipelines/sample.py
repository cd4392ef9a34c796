"""The pipeline that the home page offers."""

from contextlib import suppress
from importlib.resources import files

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.reading import parse_value
from myapp.accounts.actors import Actor
from myapp.errors import ConflictError
from myapp.pipelines.content import content_from_graph
from myapp.pipelines.graph import PipelineGraph
from myapp.pipelines.keeping import add_pipeline, add_version, versions_of
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.projects.access import require_project

SAMPLE_NAME = "Sample pipeline"
_DESCRIPTION = "Trains a classifier on a small table and evaluates it. It needs no network."


def sample_version(session: Session, actor: Actor, project_name: str) -> tuple[Pipeline, PipelineVersion]:
    """The sample as it was shipped, whatever has been saved on top of it since."""
    project = require_project(session, actor, project_name, "developer")
    graph = PipelineGraph.model_validate(parse_value(files(__package__).joinpath("sample.yaml").read_text("utf-8")))
    content = content_from_graph(session, project.id, graph)
    with suppress(ConflictError):
        add_pipeline(session, actor, project_name, SAMPLE_NAME, _DESCRIPTION, content)
    pipeline = session.scalars(select(Pipeline).filter_by(project_id=project.id, name=SAMPLE_NAME)).one()
    for version in session.scalars(versions_of(pipeline).order_by(PipelineVersion.number)).all():
        if version.content["workflow"] == content.workflow:
            return pipeline, version
    return pipeline, add_version(session, actor, pipeline, content, None, "The sample").version
