"""From stored rows to views."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from myapp.pipelines.content import content_of
from myapp.pipelines.keeping import latest_version
from myapp.pipelines.models import Pipeline, PipelineVersion
from myapp.pipelines.naming import PIPELINE_LABEL, VERSION_LABEL, number_in_label
from myapp.pipelines.outlining import version_outline
from myapp.pipelines.views import (
    PipelineRunSummary,
    PipelineVersionSummary,
    PipelineVersionView,
    PipelineView,
)
from myapp.projects.objects import stored_templates
from myapp.runs.models import Run, RunLabel
from myapp.runs.queries import NOT_DELETED

_RECENT_RUNS = 5


def runs_of(pipeline: Pipeline) -> Select[Run]:
    """Newest first."""
    labelled = select(Run).join(RunLabel).where(RunLabel.name == PIPELINE_LABEL, RunLabel.value == str(pipeline.id))
    return labelled.where(Run.project_id == pipeline.project_id, NOT_DELETED).order_by(RunLabel.run_id.desc())


def pipeline_view(session: Session, pipeline: Pipeline) -> PipelineView:
    return PipelineView(
        id=pipeline.id,
        name=pipeline.name,
        description=pipeline.description,
        created_at=pipeline.created_at,
        latest=version_summary(latest_version(session, pipeline)),
        recent_runs=list(map(run_summary, session.scalars(runs_of(pipeline).limit(_RECENT_RUNS)))),
    )


def run_summary(run: Run) -> PipelineRunSummary:
    return PipelineRunSummary.model_validate(
        {
            **{name: getattr(run, name) for name in ("name", "display_name", "phase", "created_at", "finished_at")},
            "id": run.uid,
            "version": number_in_label(run.labels, VERSION_LABEL),
            "creator": run.creator.username if run.creator else None,
        }
    )


def version_summary(version: PipelineVersion) -> PipelineVersionSummary:
    columns = {name: getattr(version, name) for name in PipelineVersionSummary.model_fields}
    author = version.author.username if version.author else None
    return PipelineVersionSummary.model_validate({**columns, "author": author})


def version_view(session: Session, pipeline: Pipeline, version: PipelineVersion) -> PipelineVersionView:
    content = content_of(version)
    templates = stored_templates(session, pipeline.project_id) if content.graph is None else []
    return PipelineVersionView(
        **dict(version_summary(version)),
        graph=content.graph,
        parameters=content.parameters,
        problems=content.problems,
        outline=version_outline(content, templates),
    )
