"""What a version holds. This is stored data: a change of its shape needs a new `format`."""

from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.problems import Problem
from myapp.errors import InvalidInputError, TooLargeError
from myapp.pipelines.checking import check_graph, has_errors
from myapp.pipelines.checking.context import Context
from myapp.pipelines.compiling import compile_graph
from myapp.pipelines.graph import GraphProblem, PipelineGraph
from myapp.pipelines.models import PipelineVersion
from myapp.projects.models import ProjectObject
from myapp.secrets.keeping import secret_names
from myapp.templates.catalog import find_entries
from myapp.templates.spec import Argument, TemplateRef, TemplateSpec

MAX_GRAPH_BYTES = 4 * 2**20
_PROBLEMS_QUOTED = 50


class PinnedTemplate(BaseModel):
    ref: TemplateRef
    spec: TemplateSpec


class Content(BaseModel):
    format: Literal[1] = 1
    graph: PipelineGraph | None = None
    """None for an upload."""
    templates: list[PinnedTemplate] = []
    problems: list[GraphProblem] = []
    parameters: list[Argument] = []
    workflow: dict[str, Any] | None = None
    """None if the graph has errors. Of an upload it may be any kind that runs."""
    library: list[dict[str, Any]] = []
    """The other documents of an uploaded file."""
    pipeline_spec: dict[str, Any] | None = None
    """The KFP 2 pipeline that `workflow` was translated from."""

    @property
    def specs(self) -> dict[TemplateRef, TemplateSpec]:
        return {each.ref: each.spec for each in self.templates}

    def is_same_work(self, other: "Content") -> bool:
        return (self.graph, self.workflow, self.library) == (other.graph, other.workflow, other.library)

    def require_workflow(self) -> dict[str, Any]:
        if self.workflow is not None:
            return self.workflow
        names = {task.id: f"{task.name}: " for task in (self.graph.tasks if self.graph else ())}
        errors = [each for each in self.problems if each.severity == "error"]
        problems = [
            Problem(
                names.get(each.task or "", "") + each.message, each.fix, path=("graph", each.task or "", each.field)
            )
            for each in errors[:_PROBLEMS_QUOTED]
        ]
        count = "an error" if len(errors) == 1 else f"{len(errors)} errors"
        raise InvalidInputError(f"This version has {count} to mend in the editor. {problems[0].message}", problems)


def content_of(version: PipelineVersion) -> Content:
    return Content.model_validate(version.content)


def context_for(session: Session, project_id: int, graph: PipelineGraph) -> Context:
    if len(graph.model_dump_json().encode()) > MAX_GRAPH_BYTES:
        limit = f"{MAX_GRAPH_BYTES >> 20} MiB"
        raise TooLargeError(f"The graph is larger than the limit of {limit}. Move long texts to workspace files.")
    entries = find_entries(session, project_id, (task.template for task in graph.tasks))
    claims = select(ProjectObject.name).filter_by(scope=project_id, kind="PersistentVolumeClaim")
    return Context(graph, entries, secret_names(session, project_id), set(session.scalars(claims)))


def content_from_graph(session: Session, project_id: int, graph: PipelineGraph) -> Content:
    """It only reads, so it need not hold up writers."""
    context = context_for(session, project_id, graph)
    problems = check_graph(context)
    return Content(
        graph=graph,
        templates=[PinnedTemplate(ref=ref, spec=spec) for ref, spec in context.specs.items()],
        problems=problems,
        parameters=graph.parameters,
        workflow=None if has_errors(problems) else compile_graph(graph, context.specs),
    )
